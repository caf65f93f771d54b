#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analyzers/history/attribution.hpp"
#include "analyzers/history/diff.hpp"
#include "core/cache.hpp"
#include "core/index.hpp"

namespace kw::analyzers {

// What one write did or tried to do. An empty side is one that the log does not show; null is no object.
struct Revision {
  std::optional<Value> before;
  std::optional<Value> after;
  // Set where writes that the log missed lie between the last known state and `before`.
  std::string gap;
  Value last_known;

  std::optional<Changes> changes() const;
  // The changes of the missed writes, which have no actor.
  Changes missed_changes() const;
};

// Rebuilds objects and their changes from the archive. One thread at a time.
class History {
 public:
  explicit History(Past& past) : past_(past) {}

  Past& past() { return past_; }

  // The row's audit event.
  Value event(const Row& row);
  Write write(const Row& row) { return {row, event(row)}; }

  Revision revision(const Row& row);
  // `row` has an effect.
  State state_after(const Row& row);
  // The state that `row` met.
  State state_before(const Row& row);
  State state_at(ObjectId object, Time time);

  // The object without its managedFields, or null if it is unknown or gone. Rules look up whole resources again and
  // again, so latest states are remembered: call `forget` when the object gets a revision.
  Value look_up(ObjectId object, Time time);
  void forget(ObjectId object) { latest_.erase(object); }

 private:
  static constexpr size_t cached_text_bytes = 256 << 10;

  static constexpr size_t looked_up_text_bytes = 4 << 20;

  struct Latest {
    Time since = earliest_time;
    Value object;
  };

  Revision deletion(const Write& write, const State& last);

  Past& past_;
  Cache<RowId, Value> events_{cached_text_bytes};
  Cache<ObjectId, Latest> latest_{looked_up_text_bytes};
};

}  // namespace kw::analyzers
