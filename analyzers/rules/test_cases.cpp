#include "analyzers/rules/test_cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "analyzers/rules/functions.hpp"
#include "analyzers/rules/pack.hpp"
#include "analyzers/rules/rule_set.hpp"
#include "analyzers/rules/staged_request.hpp"

namespace kw::rules {
namespace {

constexpr int64_t max_times = 10'000;

void check_keys(const Node& script) {
  script.allow_keys({"name",
                     "fires",
                     "severity",
                     "message",
                     "notEvaluated",
                     "resource",
                     "operation",
                     "verb",
                     "namespace",
                     "objectName",
                     "origin",
                     "outcome",
                     "code",
                     "actor",
                     "object",
                     "given",
                     "set",
                     "patch",
                     "unknown",
                     "event",
                     "params",
                     "others",
                     "lastSetBy",
                     "grantedBy",
                     "grantsUsed",
                     "earlier",
                     "times",
                     "ago",
                     "claimsAutomation",
                     "controlPlane"});
}

Value overlaid(Value base, const Node& script) {
  check_keys(script);
  for (const Member& member : script.value().members()) base = base.with(member.key, member.value);
  return base;
}

std::shared_ptr<const RuleSet> load_all(const std::vector<std::string>& paths, const Value& params) {
  return load_rules(paths, Value::map({{"enable", "*"}, {"params", params}}));
}

// The verdict on the case's request, after its `earlier` ones, which take what they leave out from it.
Verdict act_out(const RuleSet& rules, const PackRule& rule, const Node& test) {
  const Value resource = Value::map({{"resource", to_string(rule.info.matches.at(0).resources.at(0))}});
  const Value script = overlaid(overlaid(resource, rule.field("testDefaults")), test);
  Marks marks;
  const auto judge = [&](const Value& request, Time time, const Node& place) {
    try {
      StagedRequest staged(request, rule.pack().definition().value()["fixtures"], marks, time);
      return rules.watches(staged.target()) ? rules.evaluate(staged.target(), staged) : Verdict();
    } catch (const Error& error) {
      place.fail(error.what());
    }
  };
  Time sequence = 0;
  for (const Node& earlier : test["earlier"].items()) {
    const Duration ago = parse_duration(earlier["ago"].text()).value_or(one_second);
    for (int64_t i = 0; i < std::clamp<int64_t>(earlier.value()["times"].as_int(), 1, max_times); ++i) {
      judge(overlaid(script, earlier), ++sequence - ago, earlier);
    }
  }
  Verdict verdict = judge(script, 0, test);
  std::erase_if(verdict.findings, [&](const Finding& finding) { return finding.rule != rule.info.id; });
  std::erase_if(verdict.unevaluated, [&](const Unevaluated& entry) { return entry.rule != rule.info.id; });
  return verdict;
}

bool should_fire(const Node& test) {
  const Value fires = test.require("fires").value();
  return fires.is_bool() ? fires.as_bool() : !test["fires"].texts().empty();
}

// What is wrong with the verdict, or "".
std::string mismatch(const Node& test, const Verdict& verdict) {
  for (const Unevaluated& entry : verdict.unevaluated) {
    if (entry.error) return "the rule failed: " + entry.reason;
    if (!test["notEvaluated"].flag(false)) return "not evaluated: " + entry.reason;
  }
  if (test["notEvaluated"].flag(false) && verdict.unevaluated.empty()) return "it was evaluated";
  if (verdict.findings.empty()) return should_fire(test) ? "it did not fire" : "";
  const Finding& first = verdict.findings.front();
  if (!should_fire(test)) return "it fired: " + first.message;

  if (!test.value()["fires"].is_bool()) {
    std::vector<std::string> wanted = test["fires"].texts();
    const auto paths = verdict.findings | std::views::transform(&Finding::path) | std::ranges::to<std::vector>();
    if (!std::is_permutation(paths.begin(), paths.end(), wanted.begin(), wanted.end())) {
      return fmt::format("it fired on '{}'", fmt::join(paths, "', '"));
    }
  }
  if (test.has("severity") && first.severity != test["severity"].parsed(parse_severity)) {
    return fmt::format("the severity is {}", name_of(first.severity));
  }
  return first.message.contains(test["message"].text()) ? "" : "the message is: " + first.message;
}

void test_rule(const PackRule& rule, const RuleSet& rules, const std::vector<std::string>& paths, TestReport& report) {
  const std::vector<Node> tests = rule.field("tests").items();
  const auto firing = static_cast<size_t>(std::count_if(tests.begin(), tests.end(), should_fire));
  if (firing == 0 || firing == tests.size()) {
    report.failures.push_back(fmt::format("{}: it needs a test that fires and one that does not", rule.info.id));
  }
  for (const Node& test : tests) {
    const auto tuned =
        test.has("params") ? load_all(paths, Value().with(rule.info.pack, test.value()["params"])) : nullptr;
    const std::string wrong = mismatch(test, act_out(tuned != nullptr ? *tuned : rules, rule, test));
    if (!wrong.empty()) report.failures.push_back(fmt::format("{}: {}: {}", rule.info.id, test["name"].text(), wrong));
  }
  ++report.rules;
  report.cases += tests.size();
}

}  // namespace

TestReport run_test_cases(const std::vector<std::string>& paths, const std::vector<std::string>& ids) {
  const std::shared_ptr<const RuleSet> rules = load_all(paths, {});
  TestReport report;
  for (const auto& rule : rules->rules()) {
    const auto* written = dynamic_cast<const PackRule*>(rule.get());
    const bool chosen = (rule->info.source == built_in) == paths.empty() &&
                        (ids.empty() || matches_any(rule->info.id, Value::strings(ids)));
    if (written != nullptr && chosen) test_rule(*written, *rules, paths, report);
  }
  return report;
}

}  // namespace kw::rules
