#include "analyzers/rules/scope.hpp"

#include "analyzers/history/patch.hpp"
#include "analyzers/rules/functions.hpp"

namespace kw::rules {
namespace {

// Every field of `actor`, with what it is where the judge leaves it out.
const Members& actor_defaults() {
  static const Members defaults = {{"as", ""},
                                   {"borrowed", false},
                                   {"client", ""},
                                   {"confidence", ""},
                                   {"evidence", Value::list({})},
                                   {"groups", Value::list({})},
                                   {"name", ""},
                                   {"shared", false},
                                   {"via", "credential"}};
  return defaults;
}

Value with_every_field(const Value& actor) {
  if (actor.is_null()) return actor;
  Members fields = actor_defaults();
  for (Member& field : fields) {
    if (!actor[field.key].is_null()) field.value = actor[field.key];
  }
  return Value::map(std::move(fields));
}

std::vector<std::string> keys_of(const Members& members) {
  std::vector<std::string> keys;
  keys.reserve(members.size());
  for (const Member& member : members) keys.push_back(member.key);
  return keys;
}

cel::Result known_or(const std::optional<Value>& value, const char* reason) {
  return value ? cel::Result(*value) : cel::Result::unknown(reason);
}

cel::Environment without_params() {
  cel::Environment environment;
  // In the order of Variable.
  environment.declare("object");
  environment.declare("oldObject");
  environment.declare("request",
                      {"cluster", "dryRun", "kind", "name", "namespace", "operation", "requestKind", "requestResource",
                       "requestSubResource", "resource", "subResource", "userInfo", "verb"});
  environment.declare("actor", keys_of(actor_defaults()));
  for (const char* name : {"origin", "outcome", "changes", "event", "grantedBy", "submitted", "known.object",
                           "known.oldObject", "unseen", "item"}) {
    environment.declare(name);
  }
  add_rule_functions(environment);
  return environment;
}

}  // namespace

cel::Environment rule_environment(const Value& params) {
  static const cel::Environment shared = without_params();
  cel::Environment environment = shared;
  environment.declare("params", keys_of(params.members()));
  return environment;
}

cel::Result Scope::object() {
  if (view_ == View::before) return known_or(request_.old_object(), "the log does not show the old object");
  return known_or(request_.object(), "the log does not show the object");
}

cel::Result Scope::old_object() {
  if (view_ == View::before) return Value();
  return known_or(request_.old_object(), "the log does not show the old object");
}

Value Scope::submitted() {
  if (view_ == View::before || request_.target().verb != Verb::patch) return {};
  const Value& patch = request_.event()["requestObject"];
  if (!patch.is_list()) return patch;
  const std::optional<Value>& old = request_.old_object();
  return old ? analyzers::apply_patch(*old, patch, analyzers::PatchType::json).value_or(Value()) : Value();
}

cel::Result Scope::fetch(cel::Slot slot) {
  const Target& target = request_.target();
  switch (static_cast<Variable>(slot)) {
    case Variable::object:
      return object();
    case Variable::old_object:
      return old_object();
    case Variable::request:
      return request_.request();
    case Variable::actor:
      return with_every_field(request_.actor());
    case Variable::origin:
      return Value(target.origin ? name_of(*target.origin) : "unknown");
    case Variable::outcome:
      return Value(name_of(target.outcome));
    case Variable::changes:
      return known_or(request_.facts().changes(), "the log does not show what changed");
    case Variable::event:
      return request_.event();
    case Variable::granted_by:
      return request_.facts().granted_by();
    case Variable::submitted:
      return submitted();
    case Variable::object_known:
      return Value(object().ok());
    case Variable::old_object_known:
      return Value(old_object().ok());
    case Variable::unseen:
      return Value::list(request_.unseen);
    case Variable::params:
      return params_;
    case Variable::item:
      break;
  }
  return cel::Result::error("'item' is only set in a check that has 'each'");
}

}  // namespace kw::rules
