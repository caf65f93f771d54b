#include "analyzers/rules/pack.hpp"

#include "analyzers/rules/expression.hpp"
#include "analyzers/rules/rule_logic.hpp"

namespace kw::rules {
namespace {

// The keys that a pack's `defaults` may give too.
std::vector<std::string_view> shareable_keys() {
  return {"severity", "severityExpression",
          "advice",   "attack",
          "controls", "enabled",
          "guards",   "match",
          "allow",    "ratchet",
          "once",     "testDefaults"};
}

const std::vector<std::string_view>& rule_keys() {
  static const std::vector<std::string_view> keys = [] {
    std::vector<std::string_view> all = shareable_keys();
    all.insert(all.end(), {"id", "description", "fallback", "mentions", "provisional", "variables", "when", "each",
                           "path", "message", "identity", "checks", "threshold", "sequence", "firstSeen", "tests"});
    return all;
  }();
  return keys;
}

std::string parse_id(std::string_view id) {
  if (id.empty() || id.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-._") != std::string_view::npos) {
    throw Error("'{}' is not an id; use lower-case letters, digits and dashes", id);
  }
  return std::string(id);
}

std::string paragraph(const Node& node) {
  const std::string text = node.text();
  return text.substr(0, text.find_last_not_of('\n') + 1);
}

Value with_overrides(const Node& defaults, const Node& overrides) {
  const std::vector<std::string> names = defaults.keys();
  overrides.allow_keys({names.begin(), names.end()});
  Value params = Value::map(defaults.value().members());
  for (const auto& [name, value] : overrides.value().members()) {
    if (!params[name].is_null() && value.kind() != params[name].kind()) {
      overrides[name].fail(fmt::format("expected a {}, not {}", cel::type_name(params[name]), cel::type_name(value)));
    }
    params = params.with(name, value);
  }
  return params;
}

}  // namespace

Pack::Pack(Node definition, const Node& overrides) : definition_(std::move(definition)) {
  definition_.allow_keys({"pack", "description", "params", "variables", "defaults", "fixtures", "rules"});
  definition_["defaults"].allow_keys(shareable_keys());
  name_ = definition_.require("pack").parsed(parse_id);
  params_ = with_overrides(definition_["params"], overrides);
}

const cel::Environment& Pack::environment() const {
  std::call_once(compiled_, [this] {
    environment_ = rule_environment(params_);
    define_all(environment_, definition_["variables"]);
  });
  return environment_;
}

PackRule::PackRule(std::shared_ptr<const Pack> pack, Node definition)
    : Rule({}), pack_(std::move(pack)), definition_(std::move(definition)) {
  definition_.allow_keys(rule_keys());
  info.id = definition_.require("id").parsed(parse_id);
  for (const char* key : {"severity", "match"}) {
    if (field(key).value().is_null()) definition_.require(key);
  }
  info.severity = field("severity").parsed(parse_severity);
  info.description = paragraph(field("description"));
  info.advice = paragraph(field("advice"));
  info.attack = field("attack").texts();
  info.controls = field("controls").texts();
  info.pack = pack_->name();
  info.source = definition_.source();
  for (const Node& entry : field("match").one_or_many()) info.matches.push_back(parse_match(entry));
  info.mentions = field("mentions").texts();
  info.enabled = field("enabled").flag(true);
  info.guards = field("guards").flag(false);
  info.fallback = field("fallback").flag(false);
}

PackRule::~PackRule() = default;

Node PackRule::field(std::string_view key) const {
  const bool inherited =
      definition_.value().find(key) == nullptr && !pack_->definition().value()["defaults"][key].is_null();
  return inherited ? pack_->definition()["defaults"][key] : definition_[key];
}

std::vector<Node> PackRule::checks() const {
  if (!definition_.has("checks")) return {definition_};
  for (const char* key : {"each", "path", "message", "identity"}) {
    if (definition_.has(key)) definition_[key].fail(fmt::format("with 'checks', '{}' belongs in a check", key));
  }
  std::vector<Node> all = definition_["checks"].items();
  for (const Node& check : all) {
    check.allow_keys({"each", "when", "allow", "path", "message", "identity", "severity", "severityExpression"});
  }
  return all;
}

bool PackRule::has_memory() const {
  return definition_.has("threshold") || definition_.has("sequence") || definition_.has("firstSeen");
}

const RuleLogic& PackRule::logic() const {
  std::call_once(compiled_, [this] { logic_ = std::make_unique<const RuleLogic>(*this); });
  return *logic_;
}

bool PackRule::needs_bodies() const { return logic().needs_bodies; }

Verdict PackRule::evaluate(Context& context) const {
  // The rules of a pack share one scope, so that each of its variables is worked out once.
  std::shared_ptr<void>& scope = context.scratch(pack_.get());
  if (scope == nullptr) scope = std::make_shared<Scope>(context, pack_->params());
  return logic().evaluate(*this, *static_cast<Scope*>(scope.get()));
}

std::vector<std::shared_ptr<PackRule>> rules_of(const std::shared_ptr<const Pack>& pack) {
  std::vector<std::shared_ptr<PackRule>> rules;
  for (const Node& rule : pack->definition().require("rules").items()) {
    rules.push_back(std::make_shared<PackRule>(pack, rule));
  }
  return rules;
}

}  // namespace kw::rules
