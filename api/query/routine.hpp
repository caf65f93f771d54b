#pragma once

#include <functional>
#include <span>
#include <vector>

#include "analyzers/history/history.hpp"

namespace kw::api {

bool changes_beyond_status(const analyzers::Changes& changes);

// A controller's status update, or its write that stored nothing and that nothing refused.
bool is_routine(const Row& row);

// Most of an object's rows are routine, and opening each would be slow. This passes over each run of them that left the
// object as it was but for its status, at the cost of opening the run's two ends.
class RoutineSkipper {
 public:
  // Gets each other row, with how many were passed over since the last. Returns false to stop.
  using Visit = std::function<bool(const Row&, int64_t skipped)>;

  RoutineSkipper(analyzers::History& history, Visit visit) : history_(history), visit_(std::move(visit)) {}

  // Takes one object's rows, newest first. Each returns false once `visit` has.
  bool add(const Row& row, bool may_skip);
  bool finish();

  // Since the last row that was visited.
  int64_t skipped() const { return skipped_; }

 private:
  bool pass(std::span<const Row> run);
  bool is_quiet(std::span<const Row> run);

  analyzers::History& history_;
  Visit visit_;
  std::vector<Row> run_;
  int64_t skipped_ = 0;
};

}  // namespace kw::api
