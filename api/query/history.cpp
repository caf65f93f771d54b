#include <absl/container/flat_hash_set.h>

#include "analyzers/records.hpp"
#include "api/query/answers.hpp"
#include "api/query/filters.hpp"
#include "api/query/links.hpp"
#include "api/query/listing.hpp"
#include "api/query/objects.hpp"
#include "api/query/routine.hpp"
#include "store/query/requests.hpp"

namespace kw::api {
namespace {

std::string_view kind_of(const Row& row) {
  if (row.kind == RowKind::baseline) return "baseline";
  if (row.outcome != Outcome::applied) return "attempt";
  if (row.effect == Effect::removed) return "deleted";
  if (row.is_delete()) return "deleting";
  if (!row.is_create()) return "changed";
  return row.previous != 0 ? "re-created" : "created";
}

// Where a resource has no status subresource, only the changes tell that a controller's write was one of status.
bool is_only_status(const Row& row, const analyzers::Revision& revision) {
  if (row.origin != Origin::controller || changes_beyond_status(revision.missed_changes())) return false;
  if (is_routine(row)) return true;
  const std::optional<analyzers::Changes> changes = revision.changes();
  return kind_of(row) == "changed" && changes && !changes_beyond_status(*changes);
}

Value history_item(Session& session, const Row& row, const analyzers::Revision& revision, int64_t folded) {
  Value record = full_edit(session, row, analyzers::edit_record(session.history(), row, revision));
  if (row.kind == RowKind::baseline) record = record.with("actor", nullptr).with("origin", nullptr).with("auditID", "");
  return record.with("kind", kind_of(row)).with("folded", folded);
}

}  // namespace

Value list_history(Session& session, const Parameters& parameters, const Emit& emit) {
  const store::KnownObject object = named_object(session, parameters);
  const store::Filter filter = parse_filter(session, parameters);
  const Time until = std::min(filter.until, parameters.get("at", parse_moment, latest_time));
  absl::flat_hash_set<RowId> violating;
  for (const store::Violation& each : store::violations_of_object(session.db(), object.id)) violating.insert(each.row);
  const auto may_fold = [&, all = parameters.flag("status")](const Row& row) {
    return !all && !violating.contains(row.id);
  };

  session.reader().archive().cache_one_block();
  Listing listing(parameters, {}, emit);
  int64_t folded = 0;
  RoutineSkipper skipper(session.history(), [&](const Row& row, int64_t skipped) {
    const analyzers::Revision revision = session.history().revision(row);
    folded += skipped;
    if (may_fold(row) && is_only_status(row, revision)) {
      ++folded;
      return true;
    }
    return listing.add({{row.time, std::to_string(row.id)}},
                       [&] { return Item{history_item(session, row, revision, std::exchange(folded, 0))}; });
  });
  bool wanted = true;
  store::for_each_row_of(session.db(), object.id, filter.since, until, listing.window(),
                         [&](const Row& row) { return wanted = skipper.add(row, may_fold(row) && is_routine(row)); });
  const bool complete = wanted && skipper.finish();
  return listing.finish()
      .with("cluster", object.key.cluster)
      .with("object", to_value(object.key))
      .with("folded", complete ? folded + skipper.skipped() : 0);
}

}  // namespace kw::api
