#include "analyzers/rules/context.hpp"

#include <absl/strings/ascii.h>

#include "analyzers/rules/match.hpp"
#include "core/bytes.hpp"

namespace kw::rules {
namespace {

std::string admission_operation(const Target& target) {
  const std::string_view subresource = target.subresource;
  if (subresource == "exec" || subresource == "attach" || subresource == "portforward" || subresource == "proxy") {
    return "CONNECT";
  }
  const bool edit = target.operation != Operation::none;
  return absl::AsciiStrToUpper(std::string(edit ? name_of(target.operation) : name_of(target.verb)));
}

Value user_info(const Value& event) {
  const Value& user = event[event["impersonatedUser"].is_map() ? "impersonatedUser" : "user"];
  return Value::map({{"extra", Value::map(user["extra"].members())},
                     {"groups", Value::list(user["groups"].items())},
                     {"uid", user["uid"].as_string()},
                     {"username", user["username"].as_string()}});
}

}  // namespace

const std::optional<Value>& Context::object() {
  if (!object_) object_.emplace(facts_.object());
  return *object_;
}

const std::optional<Value>& Context::old_object() {
  if (!old_object_) old_object_.emplace(facts_.old_object());
  return *old_object_;
}

const Value& Context::event() {
  if (!event_) event_ = facts_.event();
  return *event_;
}

const Value& Context::actor() {
  if (!actor_) actor_ = facts_.actor();
  return *actor_;
}

const Value& Context::request() {
  if (request_) return *request_;
  Value body;
  if (target_.operation != Operation::none) {
    body = (target_.operation == Operation::remove ? old_object() : object()).value_or(Value());
  }
  const Value kind =
      Value::map({{"group", target_.group}, {"kind", body["kind"].as_string()}, {"version", target_.version}});
  const Value resource =
      Value::map({{"group", target_.group}, {"resource", target_.resource}, {"version", target_.version}});
  return request_.emplace(Value::map({{"cluster", target_.cluster},
                                      {"dryRun", target_.outcome == Outcome::dry_run},
                                      {"kind", kind},
                                      {"name", target_.name},
                                      {"namespace", target_.ns},
                                      {"operation", admission_operation(target_)},
                                      {"requestKind", kind},
                                      {"requestResource", resource},
                                      {"requestSubResource", target_.subresource},
                                      {"resource", resource},
                                      {"subResource", target_.subresource},
                                      {"userInfo", user_info(event())},
                                      {"verb", name_of(target_.verb)}}));
}

bool Context::refused_before_admission() {
  if (target_.outcome != Outcome::denied) return false;
  if (target_.code != 403) return target_.code == 401;
  const std::string_view message = event()["responseStatus"]["message"].as_string();
  if (contains(message, "admission webhook") || contains(message, "ValidatingAdmissionPolicy")) return false;
  // RBAC also refuses after an "allow": an escalating role or binding, and an apply that turns out to be a create.
  return event()["annotations"]["authorization.k8s.io/decision"].as_string() != "allow" ||
         contains(message, "attempting to grant RBAC") || contains(message, "\" cannot create resource");
}

bool Context::seen_before(std::string_view key, Duration within) {
  const bool seen = facts_.count_marks(key, within, 1) > 0;
  facts_.mark(key);
  return seen;
}

}  // namespace kw::rules
