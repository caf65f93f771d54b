#include "analyzers/history/timeline.hpp"

#include <algorithm>
#include <tuple>

namespace kw::analyzers {
namespace {

auto time_order(const Row& row) {
  return std::tuple(row.time, !row.is_create(), row.is_delete(), row.version, row.tie);
}

// A delete, and the update that removes the last finalizer, may repeat the version before them.
auto version_order(const Row& row) {
  return std::tuple(row.version, !row.is_create(), row.effect == Effect::removed, row.time, row.tie);
}

bool have_comparable_versions(const Row& a, const Row& b) { return a.version > 0 && b.version > 0 && a.uid == b.uid; }

bool misses_a_write(const Row& row, const Row& previous) {
  if (!have_comparable_versions(row, previous) || row.effect == Effect::none || row.is_create()) return false;
  if (row.base_version > 0 && row.base_version != previous.version && !row.is_delete()) return true;
  const int64_t own_step = row.subresource == "status" ? 0 : 1;
  return previous.generation > 0 && row.generation > previous.generation + own_step;
}

// `previous` has id 0 where there is none.
void link(Row& row, const Row& previous) {
  row.previous = previous.id;
  row.gap = misses_a_write(row, previous);
  if (row.effect == Effect::none || row.kind != RowKind::edit) return;
  const bool same_version =
      row.version > 0 &&
      (row.version == row.base_version || (have_comparable_versions(row, previous) && row.version == previous.version));
  const bool unchanged = same_version && row.effect == Effect::stored && !row.is_create() && !row.is_delete();
  row.outcome = unchanged ? Outcome::no_op : Outcome::applied;
}

// The last of the sorted `revisions` that had been logged by `time`.
Row last_by(const std::vector<Row>& revisions, Time time) {
  const auto found =
      std::find_if(revisions.rbegin(), revisions.rend(), [&](const Row& row) { return row.time <= time; });
  return found != revisions.rend() ? *found : Row();
}

}  // namespace

void sort_revisions(std::vector<Row>& revisions) {
  std::ranges::sort(revisions, {}, time_order);
  const auto ends_run = [](const Row& a, const Row& b) {
    return !have_comparable_versions(a, b) || b.time - a.time > reorder_horizon;
  };
  for (auto start = revisions.begin(); start != revisions.end();) {
    auto end = std::adjacent_find(start, revisions.end(), ends_run);
    if (end != revisions.end()) ++end;
    std::ranges::sort(start, end, {}, version_order);
    start = end;
  }
}

std::optional<Row> revision_at(Past& past, ObjectId object, Time time) {
  std::vector<Row> revisions = past.revisions({.object = object, .time = time, .limit = reorder_window});
  if (revisions.empty()) return std::nullopt;
  sort_revisions(revisions);
  return revisions.back();
}

void Timelines::flush() {
  // In this order each is appended to its table.
  std::ranges::sort(unstored_, {}, &Row::id);
  ledger_.add_rows(unstored_);
  unstored_.clear();
  objects_with_unstored_.clear();
}

void Timelines::flush_if_unstored(ObjectId object) {
  if (objects_with_unstored_.contains(object)) flush();
}

Timelines::Head Timelines::load_head(ObjectId object) {
  flush_if_unstored(object);
  Head head;
  std::vector<Row> revisions = ledger_.revisions({.object = object, .limit = reorder_window});
  if (!revisions.empty()) {
    head.latest_revision = revisions.front().time;
    sort_revisions(revisions);
    head.last = revisions.back();
  }
  head.latest_attempt = ledger_.latest_row_time(object);
  return head;
}

std::vector<RowId> Timelines::add(Row& row, bool is_new_object) {
  Head& head = heads_.get(row.object, [&] { return is_new_object ? Head() : load_head(row.object); });
  const bool is_latest = row.time > head.latest_revision;
  if (row.effect == Effect::none) {
    if (!is_latest) flush_if_unstored(row.object);
    link(row, is_latest ? head.last : revision_at(ledger_, row.object, row.time).value_or(Row()));
    head.latest_attempt = std::max(head.latest_attempt, row.time);
  } else if (is_latest && row.time > head.latest_attempt &&
             (!have_comparable_versions(row, head.last) || version_order(row) > version_order(head.last))) {
    link(row, head.last);
    head.last = row;
    head.latest_revision = row.time;
  } else {
    heads_.erase(row.object);
    return insert_late(row);
  }
  unstored_.push_back(row);
  objects_with_unstored_.insert(row.object);
  return {};
}

std::vector<RowId> Timelines::insert_late(Row& row) {
  flush_if_unstored(row.object);
  // Only rows with a full window on each side are certain of their place, so load two.
  constexpr int64_t loaded = 2 * reorder_window;
  std::vector<Row> revisions = ledger_.revisions({row.object, row.time, RowRange::Side::at_or_before, loaded});
  const std::vector<Row> later = ledger_.revisions({row.object, row.time, RowRange::Side::after, loaded});
  const size_t first = std::ssize(revisions) == loaded ? reorder_window : 0;
  revisions.insert(revisions.end(), later.begin(), later.end());
  revisions.push_back(row);
  sort_revisions(revisions);
  const size_t end = revisions.size() - (std::ssize(later) == loaded ? reorder_window : 0);

  std::vector<RowId> affected;
  const auto relink = [&](Row& stored, const Row& previous, bool state_changed) {
    const Row was = stored;
    link(stored, previous);
    if (stored != was) ledger_.update_row(stored);
    if (stored != was || state_changed) affected.push_back(stored.id);
    return stored != was || state_changed;
  };

  // A change of state carries on through revisions that do not show the whole object.
  std::vector<RowId> changed_states = {row.id};
  const auto has_changed = [&](const Row& each) { return std::ranges::count(changed_states, each.id) > 0; };
  Time changed_until = row.time;
  for (size_t i = 0; i < revisions.size(); ++i) {
    const Row previous = i > 0 ? revisions[i - 1] : Row();
    if (revisions[i].id == row.id) {
      link(row, previous);
      ledger_.add_rows({&row, 1});
    } else if (i >= first && i < end && relink(revisions[i], previous, has_changed(previous)) &&
               revisions[i].shown != Shown::object) {
      changed_states.push_back(revisions[i].id);
    }
    if (has_changed(revisions[i]) || has_changed(previous)) changed_until = std::max(changed_until, revisions[i].time);
  }
  if (has_changed(revisions.back()) && std::ssize(later) < loaded) changed_until = latest_time;

  for (Row& attempt : ledger_.attempts(row.object, row.time, changed_until)) {
    const Row previous = last_by(revisions, attempt.time);
    relink(attempt, previous, has_changed(previous));
  }
  return affected;
}

}  // namespace kw::analyzers
