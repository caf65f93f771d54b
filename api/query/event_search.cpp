#include "api/query/event_search.hpp"

#include "analyzers/records.hpp"
#include "analyzers/requests.hpp"
#include "core/json.hpp"
#include "store/query/callers.hpp"
#include "store/query/violations.hpp"

namespace kw::api {
namespace {

using store::Facet;

// Past this many choices a block's filter lets nearly every block through, and testing it is wasted.
constexpr size_t max_terms = 500;

void add_terms(store::BlockQuery& query, Facet facet, const store::Patterns& patterns) {
  if (patterns.empty() || store::has_wildcard(patterns)) return;
  std::vector<store::Term>& terms = query.terms.emplace_back();
  for (const std::string& pattern : patterns) terms.push_back(store::term(facet, pattern));
}

void narrow_time(store::BlockQuery& query, Time first, Time last) {
  query.since = std::max(query.since, first);
  query.until = std::min(query.until, last);
}

}  // namespace

EventSearch::EventSearch(Session& session, store::Filter filter, std::string audit_id)
    : session_(session),
      filter_(std::move(filter)),
      blocks_{.since = filter_.since, .until = filter_.until, .audit_id = std::move(audit_id)} {
  store::Patterns resources;
  for (const store::ResourceChoice& choice : filter_.resources) resources.push_back(choice.resource);
  add_terms(blocks_, Facet::resource, resources);
  add_terms(blocks_, Facet::cluster, filter_.clusters);
  add_terms(blocks_, Facet::ns, filter_.namespaces);
  add_terms(blocks_, Facet::name, filter_.names);
  if (!filter_.actors.empty()) narrow_to_actors();
  if (filter_.names_violations()) narrow_to_violations();
}

void EventSearch::narrow_to_actors() {
  std::vector<store::Term> terms;
  Time first = latest_time, last = earliest_time;
  store::for_each_caller(session_.db(), filter_, [&](const store::KnownCaller& caller) {
    terms.push_back(store::term(Facet::caller, caller.key));
    usernames_.insert(quick_hash(caller.username));
    first = std::min(first, caller.span.first);
    last = std::max(last, caller.span.last);
  });
  narrow_time(blocks_, first, last);
  if (terms.size() <= max_terms) blocks_.terms.push_back(std::move(terms));
}

void EventSearch::narrow_to_violations() {
  Time first = latest_time, last = earliest_time;
  const store::Filter wanted{
      .since = filter_.since, .until = filter_.until, .rules = filter_.rules, .severities = filter_.severities};
  store::for_each_violation(session_.db(), wanted, {}, [&](const store::Violation& violation) {
    if (violation.record["actor"].is_null()) return true;  // a missed write's, filed under the next one
    violating_.insert(seq_of(violation.row));
    first = std::min(first, violation.time);
    last = std::max(last, violation.time);
    return true;
  });
  narrow_time(blocks_, first, last);
}

bool EventSearch::may_be_by_actor(const store::Block& block, size_t index) const {
  const std::optional<std::string_view> username = names_actors() ? block.username(index) : std::nullopt;
  return !username || usernames_.contains(quick_hash(*username));
}

bool EventSearch::may_match(Seq seq, const Event& event) const {
  return covers(event.time) && event.verb != Verb::baseline && store::allows(filter_.verbs, event.verb) &&
         filter_.allows_place(place_of(event)) && (blocks_.audit_id.empty() || event.audit_id == blocks_.audit_id) &&
         (!filter_.names_violations() || violating_.contains(seq));
}

bool EventSearch::matches(Seq seq, const Event& event) {
  if (!filter_.actors.empty() || !filter_.origins.empty()) {
    const Actor& actor = session_.actor_of(event);
    if (!store::allows(filter_.origins, actor.origin) || !filter_.allows_actor(actor.record)) return false;
  }
  if (filter_.outcomes.empty()) return true;
  const std::optional<Outcome> outcome = outcome_of(session_, seq, event);
  return outcome && store::allows(filter_.outcomes, *outcome);
}

std::vector<FoundEvent> events_with_id(Session& session, const std::string& audit_id, Time since, Time until) {
  std::vector<FoundEvent> found;
  const uint16_t key = audit_id_key(audit_id);
  store::Archive& archive = session.reader().archive();
  archive.for_each_block({.since = since, .until = until, .audit_id = audit_id}, [&](const store::BlockInfo& info) {
    const auto block = archive.block_of(info.first_seq);
    for (size_t i = 0; i < block->size(); ++i) {
      const auto [time, id_key] = block->entry(i);
      if (id_key != key || time < since || time > until) continue;
      std::string text = block->text(i);
      if (parse_json(text)["auditID"].as_string() != audit_id) continue;
      found.push_back({info.first_seq + static_cast<Seq>(i), time, std::string(block->cluster(i)), std::move(text)});
    }
    return true;
  });
  std::ranges::stable_sort(found, {}, &FoundEvent::time);
  return found;
}

store::Place place_of(const Event& event) {
  const bool is_named_by_response = event.name.empty() && event.verb == Verb::create && event.returned.size() == 1;
  return {event.caller->cluster, event.group, event.resource,
          event.subresource,     event.ns,    is_named_by_response ? event.returned.front().name : event.name};
}

std::optional<Outcome> outcome_of(Session& session, Seq seq, const Event& event) {
  if (event.stage == Stage::received) return std::nullopt;
  const Outcome outcome = analyzers::outcome_of(event);
  const bool may_be_no_op = outcome == Outcome::applied && analyzers::is_edit(event);
  const auto row = may_be_no_op ? session.reader().row(row_id(seq)) : std::nullopt;
  return row ? row->outcome : outcome;
}

Value event_summary(Session& session, const FoundEvent& found) {
  thread_local EventParser parser;
  EventBatch batch;
  parser.add_stored(found.text, found.cluster, batch);
  const Event& event = batch.events.front();
  const Value whole = parse_json(found.text);
  const store::Place place = place_of(event);
  const std::optional<Outcome> outcome = outcome_of(session, found.seq, event);
  const Actor& actor = session.actor_of(event);
  Members summary = {{"actor", actor.record},
                     {"address", event.caller->address},
                     {"auditID", event.audit_id},
                     {"cluster", found.cluster},
                     {"code", event.code},
                     {"grantedBy", analyzers::granted_by(whole)},
                     {"object", to_value(place)},
                     {"origin", name_of(actor.origin)},
                     {"outcome", outcome ? Value(name_of(*outcome)) : Value()},
                     {"requestURI", whole["requestURI"].as_string()},
                     {"stage", whole["stage"].as_string()},
                     {"time", format_time(event.time)},
                     {"userAgent", event.caller->agent},
                     {"verb", whole["verb"]}};
  if (!event.subresource.empty()) summary.push_back({"subresource", event.subresource});
  return Value::map(std::move(summary));
}

}  // namespace kw::api
