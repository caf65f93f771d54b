#include "api/query/routine.hpp"

#include <algorithm>
#include <utility>

#include "core/pointer.hpp"

namespace kw::api {
namespace {

constexpr size_t max_run = 4096;

bool has_effect(const Row& row) { return row.effect != Effect::none; }

}  // namespace

bool changes_beyond_status(const analyzers::Changes& changes) {
  return std::ranges::any_of(changes,
                             [](const analyzers::Change& change) { return !is_within(change.path, "/status"); });
}

bool is_routine(const Row& row) {
  if (row.kind != RowKind::edit || row.origin != Origin::controller || row.outcome == Outcome::denied) return false;
  return row.outcome != Outcome::applied || (row.subresource == "status" && row.effect == Effect::stored);
}

bool RoutineSkipper::add(const Row& row, bool may_skip) {
  if (!may_skip) return finish() && visit_(row, std::exchange(skipped_, 0));
  run_.push_back(row);
  return run_.size() < max_run || finish();
}

bool RoutineSkipper::finish() { return pass(std::exchange(run_, {})); }

// A status update may also set labels and annotations, or be the first to show a write that the log missed.
bool RoutineSkipper::is_quiet(std::span<const Row> run) {
  const auto newest = std::ranges::find_if(run, has_effect);
  if (newest == run.end()) return true;
  const std::optional<Value> after = history_.state_after(*newest).object;
  const std::optional<Value> before = history_.state_before(*std::find_if(run.rbegin(), run.rend(), has_effect)).object;
  return before && after ? !changes_beyond_status(analyzers::diff(*before, *after)) : !after;
}

bool RoutineSkipper::pass(std::span<const Row> run) {
  if (is_quiet(run)) {
    skipped_ += std::ssize(run);
    return true;
  }
  if (run.size() == 1) return visit_(run.front(), std::exchange(skipped_, 0));
  return pass(run.first(run.size() / 2)) && pass(run.subspan(run.size() / 2));
}

}  // namespace kw::api
