#include "analyzers/rules/settings.hpp"

#include <algorithm>

#include "analyzers/rules/expression.hpp"
#include "analyzers/rules/functions.hpp"
#include "core/text.hpp"

namespace kw::rules {
namespace {

using AllRules = std::vector<std::shared_ptr<Rule>>;

// By id or by pack.
bool names_rule(std::string_view pattern, const RuleInfo& info) {
  return glob_match(pattern, info.id) || glob_match(pattern, info.pack);
}

std::vector<Rule*> rules_named(const std::string& pattern, const Node& place, const AllRules& rules) {
  std::vector<Rule*> named;
  std::vector<std::string_view> ids;
  for (const auto& rule : rules) {
    if (names_rule(pattern, rule->info)) named.push_back(rule.get());
    ids.emplace_back(rule->info.id);
  }
  if (named.empty()) place.fail(fmt::format("no rule or pack is called '{}'{}", pattern, spelling_hint(pattern, ids)));
  return named;
}

void set_enabled(const Node& patterns, bool enabled, const AllRules& rules) {
  for (const Node& pattern : patterns.one_or_many()) {
    for (Rule* rule : rules_named(pattern.text(), pattern, rules)) rule->info.enabled = enabled;
  }
}

Value patterns_in(const Node& node) { return node.value().is_null() ? Value() : Value::strings(node.texts()); }

bool fits(const Value& patterns, std::string_view text) { return patterns.is_null() || matches_any(text, patterns); }

}  // namespace

Settings::Settings(const Node& section, const AllRules& rules) {
  set_enabled(section["disable"], false, rules);
  set_enabled(section["enable"], true, rules);

  // Longer patterns are the more specific, so they come last and win.
  std::vector<std::string> patterns = section["severity"].keys();
  std::stable_sort(patterns.begin(), patterns.end(), [](const auto& a, const auto& b) { return a.size() < b.size(); });
  for (const std::string& pattern : patterns) {
    const Node grade = section["severity"][pattern];
    for (Rule* rule : rules_named(pattern, grade, rules)) {
      written_severity_.emplace(rule->info.id, rule->info.severity);
      rule->info.severity = grade.parsed(parse_severity);
    }
  }

  for (const Node& entry : section["exceptions"].items()) {
    exceptions_.push_back(parse_exception(entry));
    for (const Node& pattern : entry["rules"].one_or_many()) rules_named(pattern.text(), pattern, rules);
  }
}

Settings::Exception Settings::parse_exception(const Node& entry) {
  entry.allow_keys({"rules", "actors", "clusters", "namespaces", "resources", "names", "paths", "when", "reason"});
  Exception exception{.rules = patterns_in(entry.require("rules")),
                      .actors = patterns_in(entry["actors"]),
                      .clusters = patterns_in(entry["clusters"]),
                      .namespaces = patterns_in(entry["namespaces"]),
                      .names = patterns_in(entry["names"]),
                      .paths = patterns_in(entry["paths"]),
                      .when = compile(rule_environment({}), entry["when"])};
  for (const Node& resource : entry["resources"].one_or_many()) {
    exception.resources.push_back(resource.parsed(parse_resource));
  }
  return exception;
}

bool Settings::covers(const Exception& exception, Context& context, Verdict& verdict, const std::string& rule) {
  const Target& target = context.target();
  const auto& resources = exception.resources;
  const auto names_resource = [&](const ResourcePattern& resource) { return resource.matches(target); };
  if (!fits(exception.clusters, target.cluster) || !fits(exception.namespaces, target.ns) ||
      !fits(exception.names, target.name) || !fits(exception.actors, context.actor()["name"].as_string()) ||
      (!resources.empty() && std::none_of(resources.begin(), resources.end(), names_resource))) {
    return false;
  }
  if (!exception.when) return true;
  Scope scope(context, {});
  Evaluator evaluator(scope);
  const bool holds = evaluator.holds(*exception.when);
  if (evaluator.failure().is_error()) {
    verdict.unevaluated.push_back({rule, "in an exception: " + evaluator.failure().reason, true});
  }
  return holds;
}

void Settings::adjust(const Rule& rule, Context& context, Verdict& verdict) const {
  const RuleInfo& info = rule.info;
  for (const Exception& exception : exceptions_) {
    if (verdict.findings.empty()) return;
    if (!fits(exception.rules, info.id) && !fits(exception.rules, info.pack)) continue;
    if (!covers(exception, context, verdict, info.id)) continue;
    std::erase_if(verdict.findings, [&](const Finding& finding) { return fits(exception.paths, finding.path); });
  }
  const auto written = written_severity_.find(info.id);
  if (written == written_severity_.end()) return;
  // A finding that the rule itself graded down is not graded up.
  for (Finding& finding : verdict.findings) {
    finding.severity = finding.severity >= written->second ? info.severity : std::min(finding.severity, info.severity);
  }
}

}  // namespace kw::rules
