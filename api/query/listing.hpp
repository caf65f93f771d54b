#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/cel/program.hpp"
#include "api/query/queries.hpp"
#include "store/query/filter.hpp"

// What every list has in common: `where`, `countBy`, `limit`, `continue` and `after`.
namespace kw::api {

// The names that expressions on one list may use. A name's index is its slot.
using Fields = std::vector<std::string_view>;

// An item as expressions see it. Its fields are worked out when they are asked for.
class Candidate : public cel::Context {
 public:
  explicit Candidate(const Fields& fields) : fields_(fields) {}

 protected:
  virtual Value field(std::string_view name) = 0;

 private:
  cel::Result fetch(cel::Slot slot) final { return field(fields_[slot]); }

  const Fields& fields_;
};

// Where an item stands in each of a list's two orders.
struct Position {
  store::Cursor cursor;
  int64_t stored = 0;
};

class Listing {
 public:
  Listing(const Parameters& parameters, const Fields& fields, const Emit& emit);

  const store::Window& window() const { return window_; }
  bool is_first_page() const { return !window_.older_than && !window_.after; }
  bool is_summary() const { return is_summary_; }
  // Items are then counted instead of listed, in any order.
  bool counts() const { return count_by_.has_value(); }
  // How many more items could be of use, counting the one that shows that the list was cut.
  size_t room() const;

  // What the expressions read.
  std::vector<cel::Mention> mentions() const;

  // Both may be called from any thread. An item on which `where` fails is left out, and noted.
  bool accepts(Candidate& candidate) const;
  std::string group_of(Candidate& candidate) const;

  void count(const std::string& group, int64_t items = 1);
  // Lists the item that `make` gives. Returns false, without calling it, if the page is full.
  bool add(const Position& position, const std::function<Item()>& make);
  // All of the above for one candidate.
  bool offer(Candidate& candidate, const Position& position, const std::function<Item()>& make);

  // Emits the counts, if any, and returns the list's metadata.
  Value finish();

 private:
  bool is_full() const { return !wanted_ || (limit_ > 0 && listed_ == limit_); }
  void emit_counts();

  const Emit& emit_;
  int64_t limit_;
  bool is_summary_;
  store::Window window_;
  std::optional<cel::Program> where_, count_by_;

  int64_t listed_ = 0;
  bool wanted_ = true;
  bool cut_ = false;
  Position last_;
  std::map<std::string, int64_t> counts_;

  mutable std::atomic<int64_t> undecided_ = 0;
  mutable std::once_flag first_undecided_;
  mutable std::string undecided_reason_;
};

}  // namespace kw::api
