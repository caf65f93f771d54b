#include <map>
#include <set>

#include "analyzers/records.hpp"
#include "api/query/answers.hpp"
#include "api/query/event_search.hpp"
#include "api/query/filters.hpp"
#include "api/query/links.hpp"
#include "api/query/listing.hpp"
#include "api/render/phrases.hpp"
#include "core/json.hpp"
#include "store/query/requests.hpp"

namespace kw::api {
namespace {

// A refusal further back than this is not taken for an earlier try of the same thing.
constexpr Duration retry_reach = one_day;
constexpr int max_refusals = 3;
constexpr int max_binding_writes = 100;

// A request of any kind, and the id that its row has or would have.
struct Deed {
  RowId id = 0;
  Time time = 0;
  Value record;
};

Deed request_of(Session& session, const Row& row) {
  return {row.id, row.time, full_edit(session, row, analyzers::edit_record(session.history(), row))};
}

// Several for a deletecollection.
std::vector<Deed> requests_of(Session& session, const FoundEvent& event) {
  std::vector<Deed> requests;
  for (std::optional<Row> row; (row = session.reader().row(row_id(event.seq, requests.size())));) {
    if (row->kind != RowKind::edit) break;
    requests.push_back(request_of(session, *row));
  }
  if (requests.empty()) requests.push_back({row_id(event.seq), event.time, event_summary(session, event)});
  return requests;
}

// Of one request's stages, the first that has an answer: that is the one that rules judge.
std::vector<FoundEvent> one_stage_each(std::vector<FoundEvent> events) {
  std::map<std::string, size_t> places;
  std::set<size_t> answered;
  std::vector<FoundEvent> chosen;
  for (FoundEvent& found : events) {
    const Value event = parse_json(found.text);
    if (event["verb"].as_string() == name_of(Verb::baseline)) continue;
    const Value request =
        Value::list({found.cluster, event["requestURI"], event["requestReceivedTimestamp"], event["verb"]});
    const auto [place, is_new] = places.try_emplace(to_json(request), chosen.size());
    if (is_new) chosen.emplace_back();
    if (answered.contains(place->second)) continue;
    if (event["stage"].as_string() != "RequestReceived") answered.insert(place->second);
    chosen[place->second] = std::move(found);
  }
  return chosen;
}

// `subject` is as the authorizer names it: "User/alice", or "ServiceAccount/NAME/NAMESPACE".
bool binds(const Value& binding, std::string_view subject) {
  return std::ranges::any_of(binding["subjects"].items(), [&](const Value& each) {
    const std::string name = fmt::format("{}/{}", each["kind"].as_string(), each["name"].as_string());
    if (each["kind"].as_string() != "ServiceAccount") return subject == name;
    const Value& ns = each["namespace"].as_string().empty() ? binding["metadata"]["namespace"] : each["namespace"];
    return subject == fmt::format("{}/{}", name, ns.as_string());
  });
}

class Chain {
 public:
  Chain(Session& session, const Deed& request) : session_(session) {
    add("request", request, deed_phrase(request.record));
    add_how_it_was_allowed(request);
    for (const std::string& audit_id : request.record["actor"]["basis"].as_strings()) add_access(request, audit_id);
    add_missed_writes(request);
    add_revert(request);
  }

  Value links() const {
    List links;
    for (const auto& [order, link] : links_) links.push_back(link);
    return Value::list(std::move(links));
  }

 private:
  void add(std::string_view kind, const Deed& request, const std::string& deed) {
    const Value& record = request.record;
    std::vector<store::Violation> violations = store::violations_of_row(session_.db(), request.id);
    std::erase_if(violations,
                  [&](const auto& each) { return each.record["actor"].is_null() != record["actor"].is_null(); });
    const std::string actor = record["actor"].is_null() ? "someone unknown" : actor_phrase(record["actor"]);
    links_.try_emplace({request.time, request.id, !record["actor"].is_null()},
                       Value::map({{"actor", record["actor"]},
                                   {"auditID", record["auditID"]},
                                   {"link", kind},
                                   {"object", record["object"]},
                                   {"summary", fmt::format("{} {}", actor, deed)},
                                   {"time", format_time(request.time)},
                                   {"violations", references_to(violations)}}));
  }

  void add_how_it_was_allowed(const Deed& request) {
    add_refusals(request);
    if (const std::optional<Deed> grant = granting_write(request)) {
      const Value& granted_by = request.record["grantedBy"];
      const std::string_view subject = granted_by["subject"].as_string();
      const bool to_self = subject == fmt::format("User/{}", grant->record["actor"]["name"].as_string());
      add("granted", *grant,
          fmt::format("granted {} {} through {}", to_self ? "themselves" : subject, granted_by["role"].as_string(),
                      granted_by["binding"].as_string()));
    }
  }

  // The same actor's earlier tries on the same object.
  void add_refusals(const Deed& request) {
    const store::Place place = store::place_of(request.record);
    const auto one = [](std::string_view text) { return store::Patterns{std::string(text)}; };
    const store::Filter filter{.since = request.time - retry_reach,
                               .until = request.time - 1,
                               .clusters = one(place.cluster),
                               .namespaces = one(place.ns),
                               .names = one(place.name),
                               .resources = {{std::string(place.resource), std::string(place.group)}},
                               .actors = one(request.record["actor"]["name"].as_string()),
                               .outcomes = {Outcome::denied}};
    int found = 0;
    store::for_each_edit(session_.db(), filter, {}, [&](const Row& row) {
      const Deed refused = request_of(session_, row);
      if (refused.record["actor"]["name"] != request.record["actor"]["name"]) return true;
      add("refused", refused, deed_phrase(refused.record));
      return ++found < max_refusals;
    });
  }

  // The write that put the subject into the binding. One whose bodies the log lacks is not blamed, unless it created
  // it.
  std::optional<Deed> granting_write(const Deed& request) {
    const std::optional<ObjectId> binding = granting_binding(session_, request.record);
    if (!binding) return {};
    const std::string_view subject = request.record["grantedBy"]["subject"].as_string();
    for (const Row& row :
         session_.reader().revisions({.object = *binding, .time = request.time - 1, .limit = max_binding_writes})) {
      const analyzers::Revision revision = session_.history().revision(row);
      if (!revision.before || (revision.after && !binds(*revision.after, subject))) break;
      if (!binds(*revision.before, subject)) return request_of(session_, row);
      if (!revision.last_known.is_null() && !binds(revision.last_known, subject)) break;
    }
    return {};
  }

  // Callers choose audit IDs, so only a mint or a shell with this one counts.
  void add_access(const Deed& request, const std::string& audit_id) {
    for (const FoundEvent& event : one_stage_each(events_with_id(session_, audit_id))) {
      const Deed access = requests_of(session_, event).front();
      const std::string_view subresource = access.record["subresource"].as_string();
      const bool is_mint = subresource == "token";
      if (access.record["cluster"] != request.record["cluster"] ||
          (!is_mint && subresource != "exec" && subresource != "attach")) {
        continue;
      }
      // A shell may be logged only when it ends.
      const Time opened =
          parse_time(parse_json(event.text)["requestReceivedTimestamp"].as_string()).value_or(event.time);
      add(is_mint ? "minted" : "shell", {access.id, is_mint ? access.time : opened, access.record},
          fmt::format("{} {}", is_mint ? "minted a token for" : "opened a shell in",
                      object_phrase(access.record.without("subresource"))));
      add_how_it_was_allowed(access);
    }
  }

  void add_missed_writes(const Deed& request) {
    const Value& gap = request.record["gap"];
    if (gap.is_null()) return;
    const Value nobodys = Value::map({{"object", request.record["object"]}});
    const List& changes = gap["changes"].items();
    add("missed", {request.id, request.time, nobodys},
        fmt::format("changed {} before this: {}", changes.empty() ? "it" : main_change_phrase(changes),
                    gap["reason"].as_string()));
  }

  void add_revert(const Deed& request) {
    const Value& revert = request.record["reverted"];
    const std::optional<Time> time = parse_time(revert["time"].as_string());
    if (!time) return;
    add("reverted", {0, *time, revert.with("object", request.record["object"])},
        fmt::format("reverted this {} later", format_duration(*time - request.time)));
  }

  Session& session_;
  std::map<std::tuple<Time, RowId, bool>, Value> links_;  // missed writes come before the row that shows them
};

Value explanation(Session& session, const Deed& request) {
  List violations;
  for (const store::Violation& each : store::violations_of_row(session.db(), request.id)) {
    violations.push_back(full_violation(session, each));
  }
  return Value::map({{"chain", Chain(session, request).links()},
                     {"notEvaluated", unevaluated_records(store::unevaluated_of(session.db(), request.id))},
                     {"request", request.record},
                     {"violations", Value::list(std::move(violations))}});
}

}  // namespace

Value list_explanations(Session& session, const Parameters& parameters, const Emit& emit) {
  store::Filter filter = parse_filter(session, parameters);
  std::string audit_id = parameters.text("auditID");
  const std::optional<store::Violation> violation = store::find_violation(session.db(), audit_id);
  if (violation) {
    audit_id = violation->record["auditID"].as_string();
    filter.since = filter.until = violation->time;
  }
  const std::vector<FoundEvent> events = one_stage_each(events_with_id(session, audit_id, filter.since, filter.until));
  if (events.empty() && violation) throw StatusError(not_found, "the event behind this violation has been pruned");
  if (events.empty()) throw StatusError(not_found, "no event that is held has the audit ID '{}'", audit_id);

  Listing listing(parameters, {}, emit);
  int64_t place = 0;
  const int64_t listed_before = listing.window().older_than ? listing.window().older_than->time : 0;
  for (auto event = events.rbegin(); event != events.rend(); ++event) {
    for (const Deed& request : requests_of(session, *event)) {
      if (++place <= listed_before || (violation && violation->row != request.id)) continue;
      if (!listing.add({{place}}, [&] { return Item{explanation(session, request)}; })) return listing.finish();
    }
  }
  return listing.finish();
}

}  // namespace kw::api
