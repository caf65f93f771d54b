#include "api/query/links.hpp"

#include <map>

#include "analyzers/history/timeline.hpp"
#include "analyzers/rules/rule_set.hpp"
#include "core/json.hpp"
#include "core/pointer.hpp"
#include "store/triage.hpp"

namespace kw::api {
namespace {

// A revert is looked for among this many later writes, of which this many that could be one are opened.
constexpr int64_t max_later_writes = 200;
constexpr int max_opened_writes = 10;

Value value_or_null(const std::optional<Value>& value) { return value.value_or(Value()); }

std::vector<Row> later_writes(Session& session, const Row& row) {
  std::vector<Row> later = session.reader().revisions({row.object, row.time, RowRange::Side::after, max_later_writes});
  analyzers::sort_revisions(later);
  later.erase(std::ranges::find_if(later, [](const Row& each) { return each.is_create() || each.is_delete(); }),
              later.end());
  std::erase_if(later, [&](const Row& each) {
    const bool is_elsewhere = (each.subresource == "status") != (row.subresource == "status");
    return each.outcome != Outcome::applied || each.shown == Shown::nothing || is_elsewhere;
  });
  later.resize(std::min<size_t>(later.size(), max_opened_writes));
  return later;
}

// The paths that `undoing` puts back. A path that it changes in any way is dropped from `standing`.
List take_undone(std::multimap<std::string, Value>& standing, const analyzers::Changes& undoing) {
  List paths;
  for (const analyzers::Change& change : undoing) {
    const auto [first, end] = standing.equal_range(change.path);
    const auto is_undone = [&](const auto& made) {
      return made.second["old"] == value_or_null(change.new_value) &&
             made.second["new"] == value_or_null(change.old_value);
    };
    if (std::any_of(first, end, is_undone)) paths.emplace_back(change.path);
  }
  for (const analyzers::Change& change : undoing) standing.erase(change.path);
  return paths;
}

Value earlier_violations(Session& session, const store::Violation& violation) {
  const auto binding = granting_binding(session, violation.record);
  if (!binding) return Value::list({});
  std::vector<store::Violation> earlier = store::violations_of_object(session.db(), *binding);
  std::erase_if(earlier, [&](const store::Violation& each) {
    return each.time >= violation.time || each.record["outcome"].as_string() != name_of(Outcome::applied);
  });
  return references_to(earlier);
}

}  // namespace

Value with_revert(Session& session, const Row& row, const Value& record) {
  const bool is_update = row.kind == RowKind::edit && !row.is_create() && !row.is_delete();
  if (!is_update || row.outcome != Outcome::applied || record["origin"].as_string() == name_of(Origin::controller)) {
    return record;
  }
  // A violation about one field is reverted only when that field is.
  const std::string_view subject = record["path"].as_string();
  std::multimap<std::string, Value> standing;
  for (const Value& change : record["changes"].items()) {
    const std::string_view path = change["path"].as_string();
    if (is_within(path, subject) || is_within(subject, path)) standing.emplace(path, change);
  }
  for (const Row& later : standing.empty() ? std::vector<Row>() : later_writes(session, row)) {
    List paths = take_undone(standing, session.history().revision(later).changes().value_or(analyzers::Changes()));
    if (paths.empty() && !standing.empty()) continue;
    if (paths.empty()) break;
    return record.with("reverted",
                       Value::map({{"actor", session.reader().actor(later.actor).record},
                                   {"afterSeconds", static_cast<double>(later.time - row.time) / one_second},
                                   {"auditID", session.history().event(later)["auditID"]},
                                   {"origin", name_of(later.origin)},
                                   {"paths", Value::list(std::move(paths))},
                                   {"time", format_time(later.time)}}));
  }
  return record;
}

std::optional<ObjectId> granting_binding(Session& session, const Value& record) {
  const std::string_view binding = record["grantedBy"]["binding"].as_string();
  const std::string name(binding.substr(binding.find('/') + 1));
  if (name.empty()) return std::nullopt;
  const std::vector<ObjectId> found = session.reader().find_objects(
      {.cluster = to_text(record["cluster"]),
       .group = "rbac.authorization.k8s.io",
       .resource = binding.starts_with("Cluster") ? "clusterrolebindings" : "rolebindings",
       .ns = std::string(record["grantedBy"]["namespace"].as_string()),
       .name = name});
  return found.empty() ? std::nullopt : std::optional(found.front());
}

Value references_to(const std::vector<store::Violation>& violations) {
  List references;
  for (const store::Violation& violation : violations) {
    Members members;
    for (const char* key : {"id", "rule", "severity", "message", "auditID", "time"}) {
      members.push_back({key, violation.record[key]});
    }
    if (violation.record["actor"].is_null()) members.push_back({"missed", true});
    references.push_back(Value::map(std::move(members)));
  }
  return Value::list(std::move(references));
}

Value unevaluated_records(const std::vector<store::UnevaluatedCount>& counts) {
  List records;
  for (const store::UnevaluatedCount& each : counts) {
    records.push_back(
        Value::map({{"count", each.count}, {"errors", each.errors}, {"reason", each.reason}, {"rule", each.rule}}));
  }
  return Value::list(std::move(records));
}

Value full_violation(Session& session, const store::Violation& violation) {
  Value record = violation.record.with("earlierViolations", earlier_violations(session, violation));
  record = record.with("triage", store::triage_of(session.db(), record["id"].as_string()));
  if (const rules::Rule* rule = session.rules().find(record["rule"].as_string())) {
    record = record.with("description", rule->info.description).with("advice", rule->info.advice);
  }
  const auto row = session.reader().row(violation.row);
  return row ? with_revert(session, *row, record) : record;
}

Value full_edit(Session& session, const Row& row, const Value& record) {
  return with_revert(session, row, record)
      .with("violations", references_to(store::violations_of_row(session.db(), row.id)));
}

}  // namespace kw::api
