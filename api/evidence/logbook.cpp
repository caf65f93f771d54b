#include "api/evidence/logbook.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <map>

#include "api/query/filters.hpp"
#include "api/query/listing.hpp"
#include "api/render/prose.hpp"
#include "core/json.hpp"
#include "store/logbook.hpp"
#include "store/triage.hpp"

namespace kw::api {
namespace {

constexpr size_t max_text_bytes = 2000;

const std::map<std::string, std::string> state_after = {
    {"acknowledge", "acknowledged"}, {"resolve", "resolved"}, {"except", "excepted"}, {"reopen", "open"}};

std::string required_text(const Value& request, std::string_view key) {
  std::string text(request[key].as_string());
  absl::StripAsciiWhitespace(&text);
  if (text.empty()) throw Error("'{}' is needed, as text", key);
  if (text.size() > max_text_bytes) throw Error("'{}' is longer than {} bytes", key, max_text_bytes);
  if (!try_parse_json(to_json(text))) throw Error("'{}' is not UTF-8", key);
  return text;
}

// Unlike --since, a duration counts forward.
Time parse_expiry(const std::string& text) {
  const auto duration = parse_duration(text);
  const Time expiry = duration ? now() + *duration : parse_moment(text);
  if (expiry <= now()) throw Error("the expiry {} has passed", format_time(expiry));
  if (expiry > now() + 3653 * one_day) throw Error("the expiry '{}' is more than ten years away", text);
  return expiry;
}

Value parse_triage(const Value& request) {
  require_known_keys(request, {"violations", "action", "who", "why", "expires"}, "triage");
  const auto state = state_after.find(to_text(request["action"]));
  if (state == state_after.end()) throw Error("the action is one of acknowledge, resolve, except and reopen");
  Value triage = Value::map(
      {{"state", state->second}, {"who", required_text(request, "who")}, {"why", required_text(request, "why")}});
  if (request["expires"].is_null() || request["expires"] == Value("")) {
    if (state->first == "except") throw Error("an exception needs an expiry, such as 90d or 2027-06-30");
    return triage;
  }
  if (state->first == "reopen") throw Error("reopening takes no expiry");
  return triage.with("expires", format_time(parse_expiry(to_text(request["expires"]))));
}

std::string parse_kind(const std::string& kind) {
  if (kind == store::triage_kind || kind == "request" || kind == "prune" || kind == "start" || kind == "stop")
    return kind;
  throw Error("unknown kind '{}'; use one of triage, request, prune, start, stop", kind);
}

std::string summary_of(const store::LogbookEntry& entry, const Value& record) {
  if (entry.kind == store::triage_kind) {
    return fmt::format("{} marked {} {}: {}", record["who"].as_string(), entry.subject, record["state"].as_string(),
                       record["why"].as_string());
  }
  if (entry.kind == "prune") return fmt::format("pruned {}", number_of(record["events"].as_int(), "event"));
  if (entry.kind != "request") return entry.kind == "start" ? "serve started" : "serve stopped";
  const std::string requests = number_of(record["count"].as_int(), "request");
  if (!record["allowed"].as_bool()) return fmt::format("refused {}", requests);
  return fmt::format("{} from {}: {}", requests, record["peer"].as_string(), record["route"].as_string());
}

}  // namespace

Decision::Decision(const Value& request, store::Connection& db) : violations(request["violations"].as_strings()) {
  try {
    triage = parse_triage(request);
    if (violations.empty()) throw Error("'violations' is needed, as a list of ids");
    for (const std::string& id : violations) {
      if (!store::is_standing(db, id))
        throw Error("there is no violation with id '{}'; `violations -o wide` shows ids", id);
    }
  } catch (const Error& error) {
    throw StatusError(bad_request, "{}", error.what());
  }
}

Value Decision::record(store::Connection& db) const {
  List items;
  for (const std::string& id : violations) {
    store::append_to_logbook(db, store::triage_kind, triage, id);
    items.push_back(Value::map({{"id", id}, {"triage", store::triage_of(db, id)}}));
  }
  return Value::map({{"items", Value::list(std::move(items))}});
}

std::string parse_triage_state(const std::string& name) {
  for (const auto& [action, state] : state_after) {
    if (state == name) return name;
  }
  throw Error("unknown state '{}'; use one of open, acknowledged, resolved, excepted", name);
}

Value list_logbook(Session& session, const Parameters& parameters, const Emit& emit) {
  const store::Filter filter = parse_filter(session, parameters);
  Listing listing(parameters, {}, emit);
  const auto& resume = listing.window().older_than;
  int64_t before = 0;
  if (!resume || !absl::SimpleAtoi(resume->key, &before)) before = INT64_MAX;
  const store::LogbookQuery query{parameters.get("kind", parse_kind, std::string()), parameters.text("violation"),
                                  filter.since, filter.until, before};
  store::for_each_logbook_entry(session.db(), query, [&](const store::LogbookEntry& entry) {
    return listing.add({{entry.time, std::to_string(entry.number)}}, [&] {
      Value record = parse_json(entry.record);
      record = record.with("summary", summary_of(entry, record)).with("number", entry.number).with("kind", entry.kind);
      if (!entry.subject.empty()) record = record.with("violation", entry.subject);
      return Item{record.with("time", format_time(entry.time))};
    });
  });
  return listing.finish();
}

}  // namespace kw::api
