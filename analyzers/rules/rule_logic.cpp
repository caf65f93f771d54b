#include "analyzers/rules/rule_logic.hpp"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "analyzers/rules/fields.hpp"
#include "analyzers/rules/functions.hpp"
#include "analyzers/rules/pack.hpp"
#include "core/json.hpp"
#include "core/pointer.hpp"

namespace kw::rules {
namespace {

// One request cannot flood the store: the last finding says how many more there were.
constexpr size_t max_findings = 25;
constexpr size_t max_value_in_message = 200;
// How long a fault that was reported without being stored, or without its start being seen, stays reported.
constexpr Duration fault_memory = 30 * one_day;

bool reads_bodies(const cel::Program& program) {
  for (const cel::Mention& mention : program.mentions()) {
    const auto variable = static_cast<Variable>(mention.slot);
    if (variable == Variable::object || variable == Variable::old_object || variable == Variable::changes ||
        variable == Variable::submitted || (variable == Variable::event && mention.field.ends_with("Object"))) {
      return true;
    }
  }
  return false;
}

// Only a controller acting for itself is allowed: whoever borrows its identity is not.
bool is_allowed(const std::optional<cel::Program>& allow, Evaluator& evaluator) {
  Context& request = evaluator.scope().request();
  return allow && request.target().origin == Origin::controller &&
         matches_any(request.actor()["name"].as_string(), evaluator.list(*allow));
}

// Calls `found` for each breach of the check, with `item` set.
template <class Callback>
void for_each_breach(const Check& check, Evaluator& evaluator, Callback found) {
  if (is_allowed(check.allow, evaluator)) return;
  const auto try_one = [&] {
    if (!check.when || evaluator.holds(*check.when)) found();
  };
  if (!check.each) return try_one();
  const Value items = evaluator.list(*check.each);
  for (const Value& item : items.items()) {
    evaluator.scope().set(slot_of(Variable::item), item);
    try_one();
  }
}

std::string identity_of(const Check& check, Evaluator& evaluator, const Value& object) {
  if (check.identity) return to_json(evaluator.value(*check.identity).value_or(Value()));
  const std::string path = evaluator.fill(check.path);
  const Value* value = path.empty() ? nullptr : find_pointer(object, path);
  return keyed_path(object, path) + '=' + (value != nullptr ? to_json(*value) : "");
}

// One rule at work on one request.
class Run {
 public:
  Run(const PackRule& rule, const RuleLogic& logic, Scope& scope)
      : rule_(rule), logic_(logic), request_(scope.request()), evaluator_(scope) {}

  Verdict verdict() && {
    if (!is_allowed(logic_.allow, evaluator_) && (!logic_.when || evaluator_.holds(*logic_.when)) &&
        !logic_.windows.opens_sequence(rule_.info.id, evaluator_)) {
      for (const Check& check : logic_.checks) run(check);
      if (!verdict_.findings.empty() && !logic_.windows.admit(rule_.info.id, evaluator_)) verdict_.findings.clear();
    }
    if (left_out_ > 0 && !verdict_.findings.empty()) {
      verdict_.findings.back().message += fmt::format(" ({} more like this are not listed)", left_out_);
    }
    const cel::Result& failure = evaluator_.failure();
    if (!failure.ok()) verdict_.unevaluated.push_back({rule_.info.id, failure.reason, failure.is_error()});
    return std::move(verdict_);
  }

 private:
  using Faults = absl::flat_hash_set<std::string>;

  void run(const Check& check) {
    std::optional<Faults> old_faults;
    for_each_breach(check, evaluator_, [&] {
      if (!logic_.ratchet) return add(describe(check));
      if (!old_faults) old_faults = faults_before(check);
      const std::string identity = identity_of(check, evaluator_, request_.object().value_or(Value()));
      if (!old_faults->contains(identity)) add_new_fault(describe(check), identity);
    });
  }

  Faults faults_before(const Check& check) {
    Faults faults;
    const Value old = request_.old_object().value_or(Value());
    if (old.is_null()) return faults;
    if (!before_) before_.emplace(request_, rule_.pack().params(), Scope::View::before);
    Evaluator evaluator(*before_);
    for_each_breach(check, evaluator, [&] { faults.insert(identity_of(check, evaluator, old)); });
    return faults;
  }

  void add_new_fault(Finding finding, const std::string& identity) {
    const Target& target = request_.target();
    const auto reported_before = [&](std::string_view how) {
      return request_.seen_before(fmt::format("{}\n{}\n{}.{}/{}/{}\n{}", rule_.info.id, how, target.resource,
                                              target.group, target.ns, target.name, identity),
                                  fault_memory);
    };
    if (target.outcome != Outcome::applied) {
      // Controllers retry for ever, but each attempt that admission denies a person is news.
      const bool news = target.outcome == Outcome::denied && target.origin != Origin::controller;
      if (!news && reported_before("attempt")) return;
    } else if (const bool repeat = reported_before("stored");
               !request_.old_object() && !patch_sets_field(finding.path)) {
      if (repeat) return;
      finding.severity = Severity::info;
      finding.message = "Already there when first seen: " + finding.message;
      finding.provisional = true;
    }
    add(std::move(finding));
  }

  bool patch_sets_field(std::string_view path) {
    return request_.target().verb == Verb::patch &&
           patch_sets(request_.event()["requestObject"], request_.object().value_or(Value()), path);
  }

  Finding describe(const Check& check) {
    return {.rule = rule_.info.id,
            .severity = severity_of(check),
            .path = evaluator_.fill(check.path),
            .message = evaluator_.fill(check.message, max_value_in_message),
            .provisional = logic_.provisional};
  }

  Severity severity_of(const Check& check) {
    const auto& expression = check.severity_expression ? check.severity_expression : logic_.severity_expression;
    const std::string name = expression ? to_text(evaluator_.value(*expression).value_or("")) : "";
    try {
      if (!name.empty()) return parse_severity(name);
    } catch (const Error& error) {
      evaluator_.note(cel::Result::error(error.what()));
    }
    return check.severity;
  }

  // A violation is known by its rule and path, so findings on one path become one.
  void add(Finding finding) {
    std::vector<Finding>& all = verdict_.findings;
    const auto same =
        std::find_if(all.begin(), all.end(), [&](const Finding& one) { return one.path == finding.path; });
    if (all.size() + merged_ >= max_findings) {
      ++left_out_;
      all.back().severity = std::max(all.back().severity, finding.severity);
    } else if (same == all.end()) {
      all.push_back(std::move(finding));
    } else if (same->message != finding.message) {
      ++merged_;
      same->severity = std::max(same->severity, finding.severity);
      same->message += "; " + finding.message;
    }
  }

  const PackRule& rule_;
  const RuleLogic& logic_;
  Context& request_;
  Evaluator evaluator_;
  std::optional<Scope> before_;
  Verdict verdict_;
  size_t merged_ = 0;
  size_t left_out_ = 0;
};

}  // namespace

RuleLogic::RuleLogic(const PackRule& rule) {
  cel::Environment environment = rule.pack().environment();
  define_all(environment, rule.field("variables"));
  const auto decisive = [&](const Node& node) {
    std::optional<cel::Program> program = compile(environment, node);
    needs_bodies = needs_bodies || (program && reads_bodies(*program));
    return program;
  };
  const bool several = !rule.field("checks").value().is_null();
  allow = decisive(rule.field("allow"));
  if (several) when = decisive(rule.field("when"));
  severity_expression = compile(environment, rule.field("severityExpression"));
  for (const Node& node : rule.checks()) {
    Check& check = checks.emplace_back(
        Check{.each = decisive(node["each"]),
              .when = decisive(node["when"]),
              .path = Template(environment, node["path"]),
              .message = Template(environment, node.require("message")),
              .severity = (node.has("severity") ? node["severity"] : rule.field("severity")).parsed(parse_severity),
              .identity = compile(environment, node["identity"])});
    if (!several) continue;
    check.allow = decisive(node["allow"]);
    check.severity_expression = compile(environment, node["severityExpression"]);
  }
  windows = Windows(environment, rule);
  ratchet = rule.field("ratchet").flag(false);
  provisional = rule.field("provisional").flag(false);
}

Verdict RuleLogic::evaluate(const PackRule& rule, Scope& scope) const { return Run(rule, *this, scope).verdict(); }

}  // namespace kw::rules
