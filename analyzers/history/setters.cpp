#include "analyzers/history/setters.hpp"

#include <algorithm>

#include "analyzers/history/managed_fields.hpp"
#include "analyzers/history/timeline.hpp"
#include "core/pointer.hpp"

namespace kw::analyzers {
namespace {

// The search gives up, and trusts managedFields, after this many rows or opened revisions.
constexpr size_t max_rows_searched = 2000;
constexpr int max_revisions_searched = 100;

std::vector<std::string> paths_set(const Changes& changes) {
  std::vector<std::string> paths;
  for (const Change& change : changes) {
    if (change.new_value) paths.push_back(change.path);
  }
  std::ranges::sort(paths);
  return paths;
}

// Whether one of the paths is `pointer`, or lies below or above it.
bool touches(const std::vector<std::string>& paths, std::string_view pointer) {
  const auto below = std::ranges::lower_bound(paths, std::string(pointer) + '/');
  if (below != paths.end() && is_within(*below, pointer)) return true;
  for (; !pointer.empty(); pointer = pointer.substr(0, std::min(pointer.rfind('/'), pointer.size() - 1))) {
    if (std::binary_search(paths.begin(), paths.end(), pointer)) return true;
  }
  return !paths.empty() && paths.front().empty();
}

}  // namespace

Setters::Setters(History& history, const Row& row) : history_(history), row_(row), met_(history.state_before(row)) {}

Setters::Earlier* Setters::earlier(size_t steps) {
  if (steps == earlier_.size()) {
    std::optional<Row> row = history_.past().row((earlier_.empty() ? row_ : earlier_.back().row).previous);
    if (!row) return nullptr;
    earlier_.push_back({std::move(*row)});
  }
  return &earlier_[steps];
}

const Setters::Opened& Setters::open(Earlier& earlier) {
  if (earlier.opened) return *earlier.opened;
  const Revision revision = history_.revision(earlier.row);
  const std::optional<Changes> changes = revision.changes();
  const Write request = history_.write(earlier.row);
  return earlier.opened.emplace(Opened{.changes_known = changes.has_value(),
                                       .set = changes ? paths_set(*changes) : Paths(),
                                       .set_unseen = paths_set(revision.missed_changes()),
                                       .manager = request.manager(),
                                       .applied = request.is_apply() ? revision.after.value_or(Value()) : Value()});
}

Setter Setters::of(std::string_view pointer) {
  const Value old = met_.object.value_or(Value());
  const List owners = owners_of(old, pointer);
  const bool unowned = met_.exact && owners.empty() && !managed_entries(old).empty();
  if (find_pointer(old, pointer) == nullptr || unowned) return {.searched_back_to = row_.time};

  int opened = 0;
  for (size_t steps = 0; steps < max_rows_searched && opened < max_revisions_searched; ++steps) {
    Earlier* step = earlier(steps);
    if (step == nullptr) break;
    const Row& row = step->row;
    if (row.outcome == Outcome::no_op || (row.subresource == "status" && !is_within(pointer, "/status"))) continue;
    ++opened;
    const Opened& write = open(*step);
    // Applying a value that is already there changes nothing, but makes the manager keep it so.
    const auto is_applier = [&](const Value& owner) { return owner["manager"].as_string() == write.manager; };
    if (touches(write.set, pointer) || std::ranges::any_of(owners_of(write.applied, pointer), is_applier)) {
      return {row, write.manager, row.time - reorder_horizon};
    }
    if (!write.changes_known || row.is_create() || touches(write.set_unseen, pointer)) break;
  }
  return {.manager = std::string(owners.empty() ? "" : owners.front()["manager"].as_string())};
}

}  // namespace kw::analyzers
