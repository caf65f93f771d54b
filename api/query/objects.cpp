#include "api/query/objects.hpp"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>

#include "analyzers/history/timeline.hpp"
#include "api/query/answers.hpp"
#include "api/query/filters.hpp"
#include "api/query/listing.hpp"
#include "api/query/resource_names.hpp"
#include "api/query/routine.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace kw::api {
namespace {

constexpr int conflict = 409;
constexpr size_t max_listed_choices = 10;
constexpr size_t max_spelling_candidates = 5000;

// As it would be typed.
std::string as_arguments(const ObjectKey& key, bool with_cluster) {
  return fmt::format("{}/{}{}{}", qualified_resource(key.group, key.resource), key.name,
                     key.ns.empty() ? "" : " -n " + key.ns, with_cluster ? " --cluster " + key.cluster : "");
}

std::string choices_among(const std::vector<store::KnownObject>& objects, bool with_cluster) {
  std::vector<std::string> choices;
  for (const store::KnownObject& object : objects) with_cluster |= object.key.cluster != objects.front().key.cluster;
  choices.reserve(objects.size());
  for (const store::KnownObject& object : objects) choices.push_back(as_arguments(object.key, with_cluster));
  if (choices.size() > max_listed_choices) choices.back() = "...";
  return absl::StrJoin(choices, ", ");
}

std::string hint_for_missing(Session& session, const store::Filter& wanted) {
  const store::Filter anywhere{.names = wanted.names, .resources = wanted.resources};
  if (const auto namesakes = store::first_objects(session.db(), anywhere, max_listed_choices + 1); !namesakes.empty()) {
    return "; it has " + choices_among(namesakes, !wanted.clusters.empty());
  }
  store::Filter siblings = wanted;
  siblings.names.clear();
  const auto objects = store::first_objects(session.db(), siblings, max_spelling_candidates);
  std::vector<std::string_view> names;
  names.reserve(objects.size());
  for (const store::KnownObject& object : objects) names.emplace_back(object.key.name);
  return spelling_hint(wanted.names.front(), names);
}

// A write that the log missed shows only in the next one that it has.
std::optional<std::string> warn_of_missed_write(Session& session, const Row& row, Time at) {
  std::vector<Row> later =
      session.reader().revisions({row.object, at, RowRange::Side::after, analyzers::reorder_window});
  const auto next = std::ranges::find(later, row.id, &Row::previous);
  if (next == later.end() || !changes_beyond_status(session.history().revision(*next).missed_changes())) return {};
  return fmt::format("a write that the log missed changed it some time between {} and {}", format_time(row.time),
                     format_time(next->time));
}

}  // namespace

store::KnownObject named_object(Session& session, const Parameters& parameters) {
  const store::Filter filter = parse_filter(session, parameters);
  if (filter.resources.empty() || filter.names.empty()) throw StatusError(bad_request, "give a resource and a name");
  const std::string named = fmt::format("{}/{}", parameters.text("resource"), parameters.text("name"));
  const std::vector<store::KnownObject> found = store::first_objects(session.db(), filter, max_listed_choices + 1);
  if (found.size() > 1)
    throw StatusError(conflict, "{} is ambiguous; use one of {}", named, choices_among(found, false));
  if (!found.empty()) return found.front();
  throw StatusError(not_found, "the log has no write to {}{}{}", named,
                    filter.namespaces.empty() ? "" : " in " + filter.namespaces.front(),
                    hint_for_missing(session, filter));
}

Value object_record(const ObjectKey& key) { return Value::map({{"cluster", key.cluster}, {"object", to_value(key)}}); }

Snapshot snapshot_of(Session& session, const store::KnownObject& object, const Parameters& parameters) {
  const Time at = parameters.get("at", parse_moment, latest_time);
  const std::string name = as_arguments(object.key, false);
  const std::optional<Row> row = analyzers::revision_at(session.reader(), object.id, at);
  if (!row) {
    const std::vector<Row> first = session.reader().revisions({object.id, at, RowRange::Side::after});
    if (first.empty()) throw StatusError(not_found, "no write to {} was stored; `history` lists the attempts", name);
    throw StatusError(not_found, "{} {} {}", name,
                      first.front().is_create() ? "was not created until" : "is first seen at",
                      format_time(first.front().time));
  }
  const analyzers::State state = session.history().state_after(*row);
  if (state.gone && at != latest_time) {
    throw StatusError(not_found, "{} did not exist then: it was deleted at {}", name, format_time(row->time));
  }
  // A delete that is answered with a Status shows no object, but changes nothing in it either.
  const bool only_deleted = state.gone && row->shown == Shown::nothing;
  const analyzers::State last = only_deleted ? session.history().state_before(*row) : state;
  if (!last.object) {
    throw StatusError(not_found, "the log holds no body of {}; `kubewitness coverage` says how to log them", name);
  }

  Snapshot snapshot{*row, *last.object, last.exact && !last.stale, state.gone};
  if (state.gone) snapshot.warnings.push_back("this is its last state: it was deleted at " + format_time(row->time));
  if (last.stale) snapshot.warnings.emplace_back("a write that was logged without its bodies has changed it since");
  if (auto missed = warn_of_missed_write(session, *row, at)) {
    snapshot.warnings.push_back(std::move(*missed));
    snapshot.exact = false;
  }
  return snapshot;
}

Value manifest_of(const Value& object) {
  Value metadata = object["metadata"];
  for (const char* key : {"managedFields", "resourceVersion", "uid", "generation", "creationTimestamp", "selfLink",
                          "deletionTimestamp", "deletionGracePeriodSeconds"}) {
    metadata = metadata.without(key);
  }
  const Value annotations = metadata["annotations"].without("kubectl.kubernetes.io/last-applied-configuration");
  metadata =
      annotations.members().empty() ? metadata.without("annotations") : metadata.with("annotations", annotations);
  return object.without("status").with("metadata", metadata);
}

Value get_state(Session& session, const Parameters& parameters) {
  const store::KnownObject object = named_object(session, parameters);
  Snapshot snapshot = snapshot_of(session, object, parameters);
  const Value manifest = parameters.flag("raw") ? snapshot.object : manifest_of(snapshot.object);
  if (to_json(manifest).find("\"redacted:") != std::string::npos) {
    snapshot.warnings.emplace_back(
        "its secret values were never stored: replace the redacted: marks before applying it");
  }
  return object_record(object.key)
      .with("manifest", manifest)
      .with("time", format_time(snapshot.row.time))
      .with("auditID", session.history().event(snapshot.row)["auditID"].as_string())
      .with("exact", snapshot.exact)
      .with("deleted", snapshot.deleted)
      .with("warnings", Value::strings(snapshot.warnings));
}

Value list_objects(Session& session, const Parameters& parameters, const Emit& emit) {
  Listing listing(parameters, {}, emit);
  std::optional<ObjectKey> after;
  if (ObjectId id = 0; listing.window().older_than && absl::SimpleAtoi(listing.window().older_than->key, &id)) {
    after = Parameters::parsed("continue", "", [&](const std::string&) { return session.reader().object(id); });
  }
  store::for_each_object(session.db(), parse_filter(session, parameters), after, [&](const store::KnownObject& object) {
    return listing.add({{0, std::to_string(object.id)}}, [&] { return Item{object_record(object.key)}; });
  });
  return listing.finish();
}

}  // namespace kw::api
