#include "api/report/sightings.hpp"

#include <algorithm>

#include "analyzers/records.hpp"
#include "analyzers/requests.hpp"
#include "api/render/phrases.hpp"
#include "api/render/prose.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "store/triage.hpp"

namespace kw::api {
namespace {

constexpr size_t max_detail_width = 300;

bool passes(const Topic::CallerTest& test, const Event& event, const Actor& actor) {
  const Caller& caller = *event.caller;
  const auto fits = [&](const Value& value) { return glob_match(test.pattern, value.as_string()); };
  const auto any_fits = [&](const Value& list) { return std::ranges::any_of(list.items(), fits); };
  if (test.attribute == "user") return fits(caller.user["username"]) || fits(caller.impersonated["username"]);
  if (test.attribute == "authenticated") return fits(caller.user["username"]);
  if (test.attribute == "group") return any_fits(caller.user["groups"]) || any_fits(caller.impersonated["groups"]);
  if (test.attribute == "credential")
    return any_fits(caller.user["extra"]["authentication.kubernetes.io/credential-id"]);
  if (test.attribute == "role") return fits(analyzers::granted_by(parse_json(event.text))["role"]);
  return fits(to_text(actor.record[test.attribute]));
}

Value brief(const Value& actor) {
  return actor.is_null() ? actor : actor.without("evidence").without("basis").without("groups");
}

Value record_of(const Event& event, const Actor& actor, const rules::Target& target) {
  const Value record =
      Value::map({{"auditID", event.audit_id},
                  {"time", format_time(event.time)},
                  {"cluster", target.cluster},
                  {"verb", name_of(event.verb)},
                  {"object", to_value(store::Place{"", target.group, target.resource, "", target.ns, target.name})},
                  {"outcome", name_of(target.outcome)},
                  {"code", event.code},
                  {"origin", name_of(actor.origin)},
                  {"actor", brief(actor.record)}});
  return event.subresource.empty() ? record : record.with("subresource", event.subresource);
}

// Who gets which role says more than the number of fields.
std::string binding_phrase(const Value& binding) {
  std::vector<std::string> subjects;
  for (const Value& subject : binding["subjects"].items()) {
    const std::string_view ns = subject["namespace"].as_string();
    subjects.push_back(
        fmt::format("{} {}{}{}", subject["kind"].as_string(), ns, ns.empty() ? "" : "/", subject["name"].as_string()));
  }
  return fmt::format("gives {} {} to {}", binding["roleRef"]["kind"].as_string(),
                     binding["roleRef"]["name"].as_string(), subjects.empty() ? "nobody" : enumerated(subjects));
}

std::string edit_detail(Session& session, const Row& row) {
  const analyzers::Revision revision = session.history().revision(row);
  const bool is_binding = revision.after && (*revision.after)["roleRef"].is_map();
  return is_binding ? binding_phrase(*revision.after)
                    : changes_phrase(analyzers::edit_record(session.history(), row, revision), "");
}

}  // namespace

Sighting sighting_of(Session& session, const store::Violation& violation) {
  const Value& whole = violation.record;
  Members record = {{"actor", brief(whole["actor"])},
                    {"detail", shortened(to_text(whole["message"]), max_detail_width)},
                    {"triage", store::triage_of(session.db(), whole["id"].as_string())}};
  for (const char* key : {"id", "rule", "severity", "path", "auditID", "time", "cluster", "verb", "object",
                          "subresource", "outcome", "code", "origin", "grantedBy"}) {
    if (const Value* value = whole.find(key)) record.push_back({key, *value});
  }
  return {violation.time, violation.row, Value::map(std::move(record))};
}

Value evidence_of(Session& session, const Sighting& sighting) {
  if (sighting.record.find("detail") != nullptr) return sighting.record;
  const Value event = parse_json(session.reader().event_text(sighting.row));
  const Value grant = analyzers::granted_by(event);
  Value record = sighting.record.with("grantedBy", grant).with("verb", event["verb"]);
  if (record["object"]["resource"].as_string().empty()) {
    const std::string_view uri = event["requestURI"].as_string();
    record = record.with("requestURI", uri.substr(0, uri.find('?')));
  }
  const auto row = session.reader().row(sighting.row);
  std::string detail = grant.is_null() ? "" : "allowed by " + to_text(grant["binding"]);
  if (record["code"].as_int() >= 400) detail = event["responseStatus"]["message"].as_string();
  if (row && row->kind == RowKind::edit && row->outcome == Outcome::applied) detail = edit_detail(session, *row);
  return record.with("detail", shortened(detail, max_detail_width));
}

void TopicFinder::search(const store::ParsedBlock& block, const std::vector<uint32_t>& indexes) {
  // Nearly all callers are controllers, and a caller that is one at any time is one at all times.
  absl::flat_hash_map<const Caller*, std::pair<Actor, analyzers::Standing>> controllers;
  for (const uint32_t index : indexes) {
    const Event& event = block.batch.events[index];
    if (!analyzers::is_judged_stage(event)) continue;
    const auto [entry, is_new] = controllers.try_emplace(event.caller);
    auto& [actor, standing] = entry->second;
    if (is_new || actor.origin != Origin::controller) {
      actor = session_.actor_of(event);
      standing = analyzers::standing_of(actor);
    }
    search(block.first_seq + index, event, actor, standing);
  }
}

void TopicFinder::search(Seq seq, const Event& event, const Actor& actor, analyzers::Standing standing) {
  const bool is_edit = analyzers::is_edit(event);
  for (size_t item = 0; item < (is_edit ? analyzers::item_count(event) : 1); ++item) {
    Row row;
    if (is_edit) row = analyzers::row_of(event, seq, item, key_);
    row.origin = actor.origin;
    rules::Target target =
        is_edit ? analyzers::target_of(row, key_, standing) : analyzers::target_of(event, actor.origin, standing);
    select_topics(event, actor, target, item);
    if (selected_.empty() || is_second_stage(event)) continue;

    // Only the object's history shows that a write changed nothing.
    const auto stored = is_edit ? session_.reader().row(row.id) : std::nullopt;
    if (stored && stored->outcome == Outcome::no_op) {
      target.outcome = Outcome::no_op;
      select_topics(event, actor, target, item);
    }
    const Value record = record_of(event, actor, target);
    const bool is_unshown = row.shown == Shown::nothing && !row.is_delete();
    for (const size_t topic : selected_) {
      visit_(topic, {event.time, row_id(seq, item), record, is_unshown && topics_[topic].match.on_edits()});
    }
  }
}

// A deletecollection is an edit for each item, but one request.
void TopicFinder::select_topics(const Event& event, const Actor& actor, const rules::Target& target, size_t item) {
  selected_.clear();
  const auto is_passed = [&](const Topic::CallerTest& test) { return passes(test, event, actor); };
  for (size_t i = 0; i < topics_.size(); ++i) {
    const Topic& topic = topics_[i];
    if (!topic.match.matches(target) || (item > 0 && !topic.match.on_edits())) continue;
    if (topic.callers.empty() || std::ranges::any_of(topic.callers, is_passed)) selected_.push_back(i);
  }
}

// Either stage may be missing or come first, and a caller may give many requests one audit ID.
bool TopicFinder::is_second_stage(const Event& event) {
  if (!analyzers::is_long_running(event.verb, event.subresource)) return false;
  const uint64_t request = quick_hash(event.audit_id, quick_hash(event.name, quick_hash(event.caller->key)));
  const int step = event.stage == Stage::started ? 1 : -1;
  int& balance = unpaired_[request];
  const bool completes_pair = balance * step < 0;
  balance += step;
  if (balance == 0) unpaired_.erase(request);
  return completes_pair;
}

}  // namespace kw::api
