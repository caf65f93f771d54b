#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "analyzers/rules/fields.hpp"
#include "analyzers/rules/rule_set.hpp"
#include "analyzers/rules/staged_request.hpp"
#include "analyzers/rules/test_cases.hpp"
#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/yaml.hpp"

namespace kw::rules {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Value yaml(std::string_view text) { return parse_yaml(text, "test").at(0); }

// A rule file that lasts as long as this.
struct File {
  explicit File(std::string_view text) { write_private_file(path, text); }
  File(const File&) = delete;
  ~File() { std::filesystem::remove(path); }

  std::string path = testing::TempDir() + to_hex(random_bytes(8)) + ".yaml";
};

// One rule, with the id "mine", on Deployments; the built-in ones are off.
std::shared_ptr<const RuleSet> with_rule(std::string_view keys, std::string_view config = "{}") {
  const Value defaults = yaml("{id: mine, severity: high, match: {resources: deployments.apps}, message: found}");
  Members rule = defaults.members();
  const Value given = yaml(keys);
  rule.insert(rule.end(), given.members().begin(), given.members().end());
  const File file(to_yaml(yaml("{pack: test, params: {limit: 3}}").with("rules", Value::list({Value::map(rule)}))));
  return load_rules({file.path}, yaml(config).with("disable", "*").with("enable", "mine"));
}

Verdict judge(const RuleSet& rules, std::string_view script) {
  Value request =
      yaml("{resource: deployments.apps, object: {metadata: {name: web, namespace: shop}, spec: {replicas: 5}}}");
  const Value given = yaml(script);
  for (const Member& member : given.members()) request = request.with(member.key, member.value);
  Marks marks;
  StagedRequest staged(request, {}, marks, 0);
  return rules.evaluate(staged.target(), staged);
}

std::vector<std::string> severities(const Verdict& verdict) {
  std::vector<std::string> names;
  names.reserve(verdict.findings.size());
  for (const Finding& finding : verdict.findings) names.emplace_back(name_of(finding.severity));
  return names;
}

std::string refusal(std::string_view text, std::string_view config = "{}") {
  const File file(text);
  try {
    load_rules({file.path}, yaml(config));
  } catch (const Error& error) {
    const std::string_view message = error.what();
    return std::string(message.starts_with(file.path) ? message.substr(file.path.size()) : message);
  }
  return "";
}

constexpr std::string_view rule_head =
    "pack: test\nrules:\n  - id: mine\n    severity: low\n    match: {resources: pods}\n";

TEST(Rules, BuiltInRulesPassTheirOwnCasesAndAreDescribed) {
  const TestReport report = run_test_cases({}, {});
  const auto rules = load_rules({}, {});

  EXPECT_THAT(report.failures, IsEmpty());
  EXPECT_EQ(report.rules, rules->rules().size());
  for (const auto& rule : rules->rules()) {
    EXPECT_FALSE(rule->info.description.empty() || rule->info.advice.empty()) << rule->info.id;
  }
}

TEST(Rules, OrdinaryControllerTrafficIsNotWatched) {
  const auto rules = load_rules({}, {});
  for (const char* script :
       {"{resource: pods, operation: create, controlPlane: true}",
        "{resource: replicasets.apps, operation: update, controlPlane: true}",
        "{resource: deployments.apps/status, operation: update}", "{resource: secrets, verb: get}",
        "{resource: leases.coordination.k8s.io, verb: update}",
        "{resource: deployments.apps, operation: update, verb: update, object: {spec: {replicas: 1}}}"}) {
    Marks marks;
    const StagedRequest request(yaml(script).with("origin", "controller"), {}, marks, 0);
    EXPECT_FALSE(rules->watches(request.target())) << script;
  }
}

TEST(Rules, ErrorsNameTheLineAndColumn) {
  const std::string head(rule_head);
  EXPECT_EQ(refusal(head + "    mesage: a\n"), ":6:5: unknown key 'mesage'; did you mean 'message'?");
  EXPECT_THAT(refusal(head + "    message: a\n    when: >-\n      true &&\n      objet.spec\n"),
              HasSubstr(":9:7: unknown"));
  EXPECT_THAT(refusal(head + "    message: \"a {{ actor.nmae }}\"\n"), testing::MatchesRegex(":6:[0-9]+: .*'name'\\?"));
  EXPECT_THAT(refusal(head + "    message: a {{ b\n"), HasSubstr(":6:16: '{{' is not closed"));
  EXPECT_THAT(refusal(head), HasSubstr(":3:5: 'message' is missing"));
  EXPECT_THAT(refusal(head + "    message: a\n    once: {by: origin, within: soon}\n"), HasSubstr(":7:32: 'soon'"));
  EXPECT_THAT(refusal("pack: a\nrules: [{id: a, severity: low, match: {resources: deployments}}]"),
              HasSubstr(":2:51: 'deployments'"));
}

TEST(Rules, AByteOrderMarkAndCarriageReturnsChangeNothing) {
  EXPECT_THAT(refusal("\xEF\xBB\xBFpack: a\r\n---\r\n"), HasSubstr(":1:1: 'rules' is missing"));
  EXPECT_THAT(refusal("\xEF\xBB\xBFpack: a\r\nrules: []\r\n---\r\npack: b\r\nruls: []\r\n"),
              HasSubstr(":5:1: unknown key"));
}

TEST(Rules, TheConfigurationIsChecked) {
  EXPECT_THAT(refusal("", "{disable: [rbac-self-grnt]}"), HasSubstr("did you mean 'rbac-self-grant'?"));
  EXPECT_THAT(refusal("", "{severity: {rbac: urgent}}"), HasSubstr("unknown severity 'urgent'"));
  EXPECT_THAT(refusal("", "{params: {tinkerbel: {}}}"), HasSubstr("did you mean 'tinkerbell'?"));
  EXPECT_THAT(refusal("", "{params: {tinkerbell: {providers: one}}}"), HasSubstr("expected a list, not string"));
  EXPECT_THAT(refusal("", "{exceptions: [{actors: [a]}]}"), HasSubstr("'rules' is missing"));
  EXPECT_THAT(refusal("pack: a\nrules: [{id: pod-exec, severity: low, match: {resources: pods}, message: a}]"),
              HasSubstr("taken already"));
}

TEST(Rules, TheConfigurationSetsParamsAndGrades) {
  const char* rule = "{when: object.spec.replicas > params.limit, severityExpression: \"actor.shared ? 'low' : ''\"}";
  const auto graded = with_rule(rule, "{severity: {mine: critical, 'mi*': info}}");

  EXPECT_THAT(severities(judge(*with_rule(rule), "{}")), ElementsAre("high"));
  EXPECT_THAT(severities(judge(*with_rule(rule, "{params: {test: {limit: 5}}}"), "{}")), IsEmpty());
  EXPECT_THAT(severities(judge(*graded, "{}")), ElementsAre("critical"));
  EXPECT_THAT(severities(judge(*graded, "{actor: {shared: true}}")), ElementsAre("low"));
}

TEST(Rules, AnExceptionNeedsAllItsConditions) {
  const auto rules = with_rule("{path: /spec/replicas}", R"({exceptions: [
    {rules: mine, actors: "ci-*", namespaces: shop, resources: deployments.apps, when: object.spec.replicas < 9},
    {rules: test, paths: /metadata/*}]})");

  EXPECT_THAT(judge(*rules, "{actor: ci-1}").findings, IsEmpty());
  for (const char* other : {"{}", "{actor: ci-1, namespace: bank}", "{actor: ci-1, set: {/spec/replicas: 9}}",
                            "{actor: ci-1, unknown: [object]}", "{origin: unknown}"}) {
    EXPECT_EQ(judge(*rules, other).findings.size(), 1) << other;
  }
}

TEST(Rules, ClaimingToBeAToolOnlyLowersTheSeverity) {
  const auto lenient = with_rule("{severityExpression: \"origin == 'manual' ? '' : 'info'\"}");
  EXPECT_THAT(severities(judge(*lenient, "{origin: automation, claimsAutomation: true}")), ElementsAre("low"));
  for (const char* rule : {"{when: origin == 'manual'}", "{match: {resources: deployments.apps, origins: manual}}"}) {
    EXPECT_THAT(severities(judge(*with_rule(rule), "{origin: automation, claimsAutomation: true}")),
                ElementsAre("low"));
    EXPECT_THAT(severities(judge(*with_rule(rule), "{origin: automation}")), IsEmpty());
  }
  EXPECT_THAT(severities(judge(*with_rule("{}"), "{origin: automation, claimsAutomation: true}")), ElementsAre("high"));
}

TEST(Rules, EditRulesJudgeOnlyWhatAdmissionSaw) {
  const auto rules = with_rule("{}");
  for (const char* judged :
       {"{outcome: denied, code: 422}", "{outcome: denied, event: {responseStatus: {message: exceeded quota}}}",
        "{outcome: denied, event: {annotations: {}, responseStatus: {message: admission webhook}}}"}) {
    EXPECT_EQ(judge(*rules, judged).findings.size(), 1) << judged;
  }
  for (const char* skipped : {"{outcome: denied, code: 401}", "{outcome: denied, event: {annotations: {}}}",
                              "{outcome: dry-run}", "{outcome: no-op}", "{outcome: failed}", "{operation: delete}"}) {
    EXPECT_THAT(judge(*rules, skipped).findings, IsEmpty()) << skipped;
  }
}

TEST(Rules, AFailureIsToldApartFromMissingEvidence) {
  const auto outcome = [](const std::string& when, const char* script) {
    const Verdict verdict = judge(*with_rule(to_yaml(Value::map({{"when", when}}))), script);
    EXPECT_THAT(verdict.findings, IsEmpty());
    return (verdict.unevaluated.at(0).error ? "error: " : "unknown: ") + verdict.unevaluated.at(0).reason;
  };

  EXPECT_THAT(outcome("object.spec.paused", "{}"), HasSubstr("error: no such key"));
  EXPECT_THAT(outcome("object.spec", "{}"), HasSubstr("error: expected a bool, not map"));
  EXPECT_THAT(outcome("lookup(1, 2, 3) == null", "{}"), HasSubstr("error: argument 1 of lookup()"));
  EXPECT_THAT(outcome("lists.range(9999).all(a, lists.range(9999).all(b, true))", "{}"), HasSubstr("cost"));
  EXPECT_EQ(outcome("oldObject.spec != object.spec", "{set: {}, unknown: [oldObject]}"),
            "unknown: the log does not show the old object");
  EXPECT_THAT(outcome("actor.name == 'a'", "{origin: unknown}"), HasSubstr("unknown: the log missed"));
}

TEST(Rules, ABrokenMessageKeepsItsFinding) {
  const Verdict verdict =
      judge(*with_rule("{message: 'has {{ object.nothing }} of {{ object.spec.replicas }}'}"), "{}");

  EXPECT_EQ(verdict.findings.at(0).message, "has ? of 5");
  EXPECT_TRUE(verdict.unevaluated.at(0).error);
}

TEST(Rules, OneRequestGivesBoundedFindings) {
  const Verdict verdict = judge(*with_rule("{each: lists.range(5000), path: '/{{ item }}'}"), "{}");

  ASSERT_EQ(verdict.findings.size(), 25);
  EXPECT_EQ(verdict.findings.back().message, "found (4975 more like this are not listed)");
}

TEST(Rules, NeedForBodiesFollowsVariables) {
  EXPECT_FALSE(with_rule("{when: actor.shared, message: '{{ object }}'}")->at("mine").needs_bodies());
  EXPECT_TRUE(with_rule("{variables: [{name: a, expression: changes}], when: size(variables.a) > 0}")
                  ->at("mine")
                  .needs_bodies());
}

TEST(Rules, TestCasesCanFail) {
  const File file(std::string(rule_head) + R"(    when: object.bad
    path: /bad
    message: found
    tests:
      - {name: a, object: {bad: false}, fires: true}
      - {name: b, object: {bad: true}, fires: /other}
      - {name: c, object: {bad: true}, fires: true, severity: high}
      - {name: d, object: {bad: true}, fires: true, message: lost}
      - {name: e, object: {}, fires: true}
)");

  EXPECT_THAT(
      run_test_cases({file.path}, {}).failures,
      ElementsAre(HasSubstr("needs a test"), "mine: a: it did not fire", "mine: b: it fired on '/bad'",
                  "mine: c: the severity is low", "mine: d: the message is: found", HasSubstr("e: the rule failed")));
}

TEST(Fields, OnlyAPatchThatSinglesAFieldOutIsEvidence) {
  const Value stored = yaml("{spec: {sets: [{name: a, size: 1, bad: x}, {name: b, size: 1}]}}");
  const auto sets = [&](const char* patch) { return patch_sets(yaml(patch), stored, "/spec/sets/0/bad"); };

  EXPECT_TRUE(sets("{spec: {sets: [{name: a, bad: x}]}}"));
  EXPECT_TRUE(sets("[{op: add, path: /spec/sets/0/bad, value: x}]"));
  EXPECT_FALSE(sets("{spec: {sets: [{name: a, size: 1, bad: x}, {name: b, size: 1}]}}"));
  EXPECT_FALSE(sets("{kind: Search, spec: {sets: [{name: a, bad: x}]}}"));
  EXPECT_FALSE(sets("[{op: add, path: /spec/sets/-, value: {name: b, size: 1}}]"));
}

}  // namespace
}  // namespace kw::rules
