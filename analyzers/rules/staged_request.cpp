#include "analyzers/rules/staged_request.hpp"

#include <algorithm>

#include "analyzers/history/diff.hpp"
#include "core/json.hpp"
#include "core/pointer.hpp"

namespace kw::rules {
namespace {

// `edits` maps JSON Pointers to values; null removes.
Value edited(Value object, const Value& edits) {
  for (const auto& [pointer, value] : edits.members()) {
    object = with_pointer(object, pointer, value.is_null() ? std::nullopt : std::optional(value));
  }
  return object;
}

std::string_view text_or(const Value& value, std::string_view fallback) {
  return value.is_string() ? value.as_string() : fallback;
}

Operation operation_in(const Value& script) {
  if (script["operation"].is_string()) return parse_operation(script["operation"].as_string());
  if (script["verb"].is_string()) return Operation::none;
  return script["set"].is_null() ? Operation::create : Operation::update;
}

}  // namespace

StagedRequest::StagedRequest(Value script, Value fixtures, Marks& marks, Time time)
    : script_(std::move(script)),
      fixtures_(std::move(fixtures)),
      marks_(marks),
      time_(time),
      resource_(parse_resource(script_["resource"].as_string())) {
  target_.operation = operation_in(script_);
  const Value before = edited(resolve(script_["object"]), script_["given"]);
  if (target_.operation == Operation::update || target_.operation == Operation::remove) old_object_ = before;
  if (target_.operation != Operation::remove) object_ = edited(before, script_["set"]);
  aim();
}

void StagedRequest::aim() {
  const Value& metadata = (object_.is_null() ? old_object_ : object_)["metadata"];
  target_.cluster = "default";
  target_.group = resource_.group;
  target_.version = "v1";
  target_.resource = resource_.resource;
  target_.subresource = resource_.subresource;
  target_.ns = text_or(script_["namespace"], metadata["namespace"].as_string());
  target_.name = text_or(script_["objectName"], metadata["name"].as_string());
  target_.verb = parse_verb(
      text_or(script_["verb"], target_.operation == Operation::update ? "patch" : name_of(target_.operation)));
  target_.outcome = parse_outcome(text_or(script_["outcome"], "applied"));
  const int usual_code = target_.outcome == Outcome::denied ? 403 : (target_.outcome == Outcome::failed ? 422 : 200);
  target_.code = script_["code"].is_null() ? usual_code : static_cast<int>(script_["code"].as_int());
  if (script_["origin"] != "unknown") target_.origin = parse_origin(text_or(script_["origin"], "manual"));
  target_.claims_automation = script_["claimsAutomation"].as_bool();
  target_.control_plane = script_["controlPlane"].as_bool();
  if (target_.outcome == Outcome::applied && object() && !object_.is_null()) {
    object_text_ = to_json(object_);
    target_.object_text = object_text_;
  }
}

Value StagedRequest::resolve(const Value& fixture) const {
  if (!fixture.is_string()) return fixture;
  const Value* found = fixtures_.find(fixture.as_string());
  if (found == nullptr) throw Error("the pack has no fixture called '{}'", fixture.as_string());
  return *found;
}

std::optional<Value> StagedRequest::shown(const char* name, const Value& value) const {
  const List& hidden = script_["unknown"].items();
  return std::ranges::contains(hidden, Value(name)) ? std::nullopt : std::optional(value);
}

std::optional<Value> StagedRequest::changes() {
  if (!object() || !old_object()) return std::nullopt;
  return analyzers::to_value(analyzers::diff(old_object_, object_));
}

Value StagedRequest::actor() {
  if (!target_.origin) return {};
  const Value& given = script_["actor"];
  return given.find("name") != nullptr ? given : given.with("name", text_or(given, "alice"));
}

Value StagedRequest::event() {
  const Value who = actor();
  Value event = Value::map({{"annotations", Value::map({{"authorization.k8s.io/decision", "allow"}})},
                            {"requestURI", "/"},
                            {"responseStatus", Value::map({{"code", target_.code}})},
                            {"user", Value::map({{"groups", Value::list(who["groups"].items())},
                                                 {"username", text_or(who["as"], who["name"].as_string())}})},
                            {"verb", name_of(target_.verb)}});
  const Value& body = target_.verb == Verb::patch ? script_["patch"] : object_;
  if (!body.is_null() && object()) event = event.with("requestObject", body);
  for (const Member& member : script_["event"].members()) event = event.with(member.key, member.value);
  return event;
}

Value StagedRequest::last_set_by(std::string_view pointer) {
  const Value& setter = script_["lastSetBy"][pointer];
  if (setter.is_null()) return {};
  return Value::map({{"actor", setter["actor"].is_string() ? Value().with("name", setter["actor"]) : Value()},
                     {"manager", setter["manager"].as_string()},
                     {"origin", text_or(setter["origin"], "manual")}});
}

List StagedRequest::list(std::string_view group, std::string_view resource, std::string_view ns) {
  List found;
  for (const Value& entry : script_["others"][to_string({std::string(group), std::string(resource), ""})].items()) {
    Value object = resolve(entry);
    if (ns.empty() || object["metadata"]["namespace"] == ns) found.push_back(std::move(object));
  }
  return found;
}

Value StagedRequest::get(std::string_view group, std::string_view resource, std::string_view ns,
                         std::string_view name) {
  for (const Value& object : list(group, resource, ns)) {
    if (object["metadata"]["name"] == name) return object;
  }
  return {};
}

int64_t StagedRequest::count_marks(std::string_view key, Duration within, int64_t limit) {
  const auto counts = [&](const auto& mark) {
    return mark.first == key && mark.second < time_ && mark.second >= time_ - within;
  };
  return std::min<int64_t>(std::count_if(marks_.begin(), marks_.end(), counts), limit);
}

}  // namespace kw::rules
