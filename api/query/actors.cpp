#include <absl/container/flat_hash_map.h>

#include <map>
#include <set>

#include "analyzers/records.hpp"
#include "api/query/answers.hpp"
#include "api/query/filters.hpp"
#include "api/query/listing.hpp"
#include "core/json.hpp"
#include "store/query/callers.hpp"
#include "store/query/requests.hpp"
#include "store/query/sources.hpp"
#include "store/query/violations.hpp"

namespace kw::api {
namespace {

constexpr size_t max_usages = 100;

const Fields fields = {"name",  "origins", "shared",     "clients",   "events",
                       "edits", "as",      "violations", "firstSeen", "lastSeen"};

struct Tally {
  int64_t events = 0;
  int64_t edits = 0;
  store::Span seen;

  void add(const Tally& more) {
    events += more.events;
    edits += more.edits;
    seen.extend(more.seen.first, more.seen.last);
  }

  // Every edit is an event, also where the caller's events were credited to someone else.
  Value to_record() const {
    return Value::map({{"events", std::max(events, edits)},
                       {"firstSeen", format_time(seen.first)},
                       {"lastSeen", format_time(seen.last)}});
  }
};

// Gives each caller's events to whoever was behind its latest one, and each edit to its own actor.
void for_each_tally(Session& session, const store::Filter& filter,
                    const std::function<void(const Actor&, const Caller&, const Tally&)>& visit) {
  store::for_each_caller(session.db(), filter, [&](const store::KnownCaller& known) {
    const auto caller = parse_caller(known.key);
    const Actor& actor = session.resolver().resolve(known.span.id, *caller, known.span.last).actor;
    if (!filter.allows_actor(actor.record) || !store::allows(filter.origins, actor.origin)) return;
    visit(actor, *caller, {known.events, 0, {known.span.first, known.span.last}});
  });
  absl::flat_hash_map<ActorId, Tally> edits;
  store::for_each_edit_mark(session.db(), filter, [&](const store::EditMark& edit) {
    edits[edit.actor].add({0, 1, {edit.time, edit.time}});
  });
  for (const auto& [id, tally] : edits) {
    const Actor actor = session.reader().actor(id);
    visit(actor, *session.reader().caller(actor.caller), tally);
  }
}

Value sorted(const std::set<std::string>& texts) { return Value::strings({texts.begin(), texts.end()}); }

struct Summary {
  Tally tally;
  int64_t violations = 0;
  bool shared = false;
  std::set<std::string> origins, acted_as, clients;

  void add(const Actor& actor, const Tally& more) {
    tally.add(more);
    shared |= actor.record["shared"].as_bool();
    origins.emplace(name_of(actor.origin));
    if (const Value* other = actor.record.find("as")) acted_as.emplace(other->as_string());
    if (const std::string_view client = actor.record["client"].as_string(); !client.empty()) clients.emplace(client);
  }

  Value to_record(const std::string& name) const {
    return tally.to_record()
        .with("name", name)
        .with("edits", tally.edits)
        .with("violations", violations)
        .with("shared", shared)
        .with("origins", sorted(origins))
        .with("as", sorted(acted_as))
        .with("clients", sorted(clients));
  }
};

class RecordCandidate final : public Candidate {
 public:
  explicit RecordCandidate(const Value& record) : Candidate(fields), record_(record) {}

 private:
  Value field(std::string_view name) override { return record_[name]; }

  const Value& record_;
};

// Reads have no rows, so only the archive can tell who asked for what.
void keep_those_with_events(Session& session, const Parameters& parameters, std::map<std::string, Summary>& actors) {
  Pairs query = {{"countBy", "actor"}, {"limit", "0"}};
  for (const std::string_view name : filter_parameters()) {
    for (const std::string& value : parameters.all(name)) query.emplace_back(name, value);
  }
  std::map<std::string, Summary> kept;
  list_events(session, Parameters(query), [&](const Item& group) {
    if (auto actor = actors.extract(to_text(group.record["value"]))) {
      actor.mapped().tally.events = group.record["count"].as_int();
      kept.insert(std::move(actor));
    }
    return true;
  });
  actors = std::move(kept);
}

// Everything that one name did, and that others did as it.
class Profile {
 public:
  explicit Profile(std::string name) : name_(std::move(name)) {}

  bool empty() const { return activities_.empty(); }

  void add(const Actor& actor, const Caller& caller, const Tally& tally) {
    const Value& record = actor.record;
    const std::string acted_as = to_text(record[record.find("as") != nullptr ? "as" : "name"]);
    const bool is_own = record["name"].as_string() == name_;
    if (!is_own && acted_as != name_) return;
    const Value way = Value::map({{"as", acted_as},
                                  {"confidence", record["confidence"]},
                                  {"name", record["name"]},
                                  {"origin", name_of(actor.origin)},
                                  {"via", record["via"]}});
    Activity& activity = activities_[to_json(way)];
    if (tally.seen.last >= activity.tally.seen.last) activity.way = way.with("evidence", record["evidence"]);
    activity.tally.add(tally);
    seen_.extend(tally.seen.first, tally.seen.last);
    if (!is_own) return;

    summary.add(actor, tally);
    for (const Value& group : record["groups"].items()) groups_.emplace(group.as_string());
    identities_.emplace(caller.cluster, acted_as);
    const List& id = caller.user["extra"]["authentication.kubernetes.io/credential-id"].items();
    credentials_[id.empty() ? std::string(caller.username())
                            : fmt::format("{} ({})", caller.username(), id.front().as_string())]
        .add(tally);
    agents_[caller.agent].add(tally);
    addresses_[caller.address].add(tally);
  }

  Value to_record(Session& session) {
    if (summary.tally.seen.empty()) summary.tally.seen = seen_;
    return summary.to_record(name_)
        .with("groups", sorted(groups_))
        .with("credentials", usages(credentials_))
        .with("userAgents", usages(agents_))
        .with("addresses", usages(addresses_))
        .with("bindings", bindings(session))
        .with("proven", activities("proven"))
        .with("inferred", activities("inferred"))
        .with("byOthers", activities("byOthers"));
  }

  Summary summary;

 private:
  struct Activity {
    Value way;
    Tally tally;
  };

  static Value usages(const std::map<std::string, Tally>& tallies) {
    List items;
    for (const auto& [value, tally] : tallies) items.push_back(tally.to_record().with("value", value));
    std::ranges::stable_sort(items, std::greater(), [](const Value& item) { return item["lastSeen"].as_string(); });
    items.resize(std::min(items.size(), max_usages));
    return Value::list(std::move(items));
  }

  Value activities(std::string_view section) const {
    List items;
    for (const auto& [key, activity] : activities_) {
      const bool proven = activity.way["confidence"].as_string() == name_of(Confidence::proven);
      if (section != (activity.way["name"].as_string() != name_ ? "byOthers" : proven ? "proven" : "inferred"))
        continue;
      Value item = activity.tally.to_record().with("edits", activity.tally.edits);
      for (const Member& member : activity.way.members()) item = item.with(member.key, member.value);
      items.push_back(std::move(item));
    }
    return Value::list(std::move(items));
  }

  Value bindings(Session& session) const {
    List items;
    for (const auto& [cluster, username] : identities_) {
      for (const store::UsedGrant& used : store::grants_used_by(session.db(), cluster, username)) {
        const Value grant = analyzers::parse_grant(used.reason);
        if (grant.is_null()) continue;
        items.push_back(Value::map(
            {{"as", username}, {"cluster", cluster}, {"firstUsed", format_time(used.first)}, {"grantedBy", grant}}));
      }
    }
    return Value::list(std::move(items));
  }

  std::string name_;
  store::Span seen_;
  std::map<std::string, Activity> activities_;
  std::set<std::string> groups_;
  std::set<std::pair<std::string, std::string>> identities_;  // cluster and username
  std::map<std::string, Tally> credentials_, agents_, addresses_;
};

}  // namespace

Value list_actors(Session& session, const Parameters& parameters, const Emit& emit) {
  const store::Filter filter = parse_filter(session, parameters);
  Listing listing(parameters, fields, emit);
  std::map<std::string, Summary> actors;
  for_each_tally(session, filter, [&](const Actor& actor, const Caller&, const Tally& tally) {
    actors[to_text(actor.record["name"])].add(actor, tally);
  });
  if (filter.names_objects() || filter.names_violations() || !filter.verbs.empty() || !filter.outcomes.empty()) {
    keep_those_with_events(session, parameters, actors);
  }
  store::for_each_violation(session.db(), filter, {}, [&](const store::Violation& violation) {
    const auto actor = actors.find(std::string(violation.record["actor"]["name"].as_string()));
    if (actor != actors.end() && !violation.record["actor"].is_null()) ++actor->second.violations;
    return true;
  });

  std::set<std::pair<Time, std::string>> order;
  for (const auto& [name, summary] : actors) order.emplace(-summary.tally.seen.last, name);
  const std::optional<store::Cursor>& cursor = listing.window().older_than;
  for (auto next = cursor ? order.upper_bound({cursor->time, cursor->key}) : order.begin(); next != order.end();
       ++next) {
    const Value record = actors[next->second].to_record(next->second);
    RecordCandidate candidate(record);
    if (!listing.offer(candidate, {{next->first, next->second}}, [&] { return Item{record}; })) break;
  }
  return listing.finish();
}

Value get_actor(Session& session, const Parameters& parameters) {
  const store::Filter filter = parse_filter(session, parameters);
  const std::string name = parameters.text("actor");
  Profile profile(name);
  for_each_tally(session, filter, std::bind_front(&Profile::add, &profile));
  if (profile.empty()) throw StatusError(not_found, "the log has no actor named '{}'; `actors` lists them", name);
  store::for_each_violation(session.db(), filter, {}, [&](const store::Violation& violation) {
    profile.summary.violations += violation.record["actor"]["name"] == Value(name) ? 1 : 0;
    return true;
  });
  return profile.to_record(session);
}

}  // namespace kw::api
