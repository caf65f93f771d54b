#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/row.hpp"
#include "store/writer.hpp"

namespace kw::store {

struct Retention {
  std::optional<Time> before;        // blocks whose events are all older go
  std::optional<int64_t> max_bytes;  // the oldest blocks go until the database is about this size
};

// Removes the oldest blocks and their rows, within the writer's transaction. Violations and the hash chain stay.
// Between the constructor and `finish`, the caller says which states to keep.
class Pruning {
 public:
  Pruning(Writer& writer, const Retention& retention);

  int64_t events() const { return end_ - start_; }
  bool removes(RowId row) const { return row < row_id(end_); }

  // The objects that lose rows, in archive order.
  std::vector<ObjectId> objects();
  // The object's rows that go although a row that stays starts from them.
  std::vector<RowId> rows_still_needed(ObjectId object);
  // The row stays as a baseline. Only an `exact` state counts as shown by a response.
  void keep(RowId row, const Value& state, bool exact);

  void finish();

 private:
  Seq end_for(const Retention& retention);

  Writer& writer_;
  Connection& db_;
  Seq start_;
  Seq end_;  // the first event that stays
};

}  // namespace kw::store
