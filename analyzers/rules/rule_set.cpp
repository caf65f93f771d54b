#include "analyzers/rules/rule_set.hpp"

#include <algorithm>

#include "analyzers/rules/context.hpp"
#include "analyzers/rules/settings.hpp"
#include "core/bytes.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace kw::rules {
namespace {

Target as_manual(Target target) {
  target.origin = Origin::manual;
  target.claims_automation = false;
  return target;
}

bool may_mention(std::string_view text, const std::vector<std::string>& words) {
  return text.empty() || words.empty() ||
         std::ranges::any_of(words, [&](const std::string& word) { return word.empty() || contains(text, word); });
}

bool may_apply(const Rule& rule, const Target& target) {
  const auto& matches = rule.info.matches;
  return std::ranges::any_of(matches, [&](const Match& match) { return match.matches(target); }) &&
         may_mention(target.object_text, rule.info.mentions);
}

bool applies(const Rule& rule, Context& context) {
  return may_mention(context.target().object_text, rule.info.mentions) &&
         std::ranges::any_of(rule.info.matches, [&](const Match& match) {
           return match.matches(context.target()) && !(match.on_edits() && context.refused_before_admission());
         });
}

template <class Item>
void append(std::vector<Item>& to, std::vector<Item>& from) {
  std::move(from.begin(), from.end(), std::back_inserter(to));
}

// Adds what a person would have been told, graded down, to the verdict on what claimed to be a tool.
void add_as_low(Verdict& verdict, Verdict manual) {
  for (Finding& finding : manual.findings) {
    const auto same = [&](const Finding& other) { return other.rule == finding.rule && other.path == finding.path; };
    finding.severity = std::min(finding.severity, Severity::low);
    if (const auto known = std::ranges::find_if(verdict.findings, same); known != verdict.findings.end()) {
      known->severity = std::max(known->severity, finding.severity);
    } else {
      verdict.findings.push_back(std::move(finding));
    }
  }
  for (Unevaluated& entry : manual.unevaluated) {
    const auto same = [&](const Unevaluated& other) { return other.rule == entry.rule; };
    if (std::none_of(verdict.unevaluated.begin(), verdict.unevaluated.end(), same)) {
      verdict.unevaluated.push_back(std::move(entry));
    }
  }
}

}  // namespace

RuleSet::RuleSet(std::vector<std::shared_ptr<Rule>> rules, std::shared_ptr<const Settings> settings)
    : rules_(std::make_move_iterator(rules.begin()), std::make_move_iterator(rules.end())),
      settings_(std::move(settings)) {
  for (const auto& rule : rules_) {
    const auto [entry, added] = by_id_.emplace(rule->info.id, rule.get());
    if (!added) {
      throw Error("{}: the rule id '{}' is taken already ({}); give it another", rule->info.source, rule->info.id,
                  entry->second->info.source);
    }
    if (rule->info.enabled) index(*rule);
  }
}

void RuleSet::index(const Rule& rule) {
  if (rule.info.fallback) return fallbacks_.push_back(&rule);
  std::vector<std::string_view> resources;
  for (const Match& match : rule.info.matches) {
    for (const ResourcePattern& pattern : match.resources) resources.emplace_back(pattern.resource);
  }
  if (std::ranges::contains(resources, std::string_view("*"))) return for_any_resource_.add(rule);
  for (const std::string_view resource : resources) by_resource_[std::string(resource)].add(rule);
}

void RuleSet::Candidates::add(const Rule& rule) {
  if (!rules.empty() && rules.back() == &rule) return;
  rules.push_back(&rule);
  for (const Match& match : rule.info.matches) filter.add(match);
}

bool RuleSet::Candidates::watch(const Target& target) const {
  return filter.may_match(target) &&
         std::ranges::any_of(rules, [&](const Rule* rule) { return may_apply(*rule, target); });
}

const Rule* RuleSet::find(std::string_view id) const {
  const auto entry = by_id_.find(absl::string_view(id.data(), id.size()));
  return entry == by_id_.end() ? nullptr : entry->second;
}

const Rule& RuleSet::at(std::string_view id) const {
  if (const Rule* rule = find(id)) return *rule;
  std::vector<std::string_view> ids;
  ids.reserve(rules_.size());
  for (const auto& rule : rules_) ids.emplace_back(rule->info.id);
  throw Error("no rule is called '{}'{}", id, spelling_hint(id, ids));
}

const RuleSet::Candidates& RuleSet::named_for(const Target& target) const {
  static const Candidates none;
  const auto entry = by_resource_.find(absl::string_view(target.resource.data(), target.resource.size()));
  return entry == by_resource_.end() ? none : entry->second;
}

bool RuleSet::watches(const Target& target) const {
  return named_for(target).watch(target) || for_any_resource_.watch(target) ||
         (target.claims_automation && watches(as_manual(target)));
}

void RuleSet::run(const Rule& rule, Context& context, Verdict& verdict) const {
  if (!applies(rule, context)) return;
  Verdict own = rule.evaluate(context);
  if (settings_ != nullptr) settings_->adjust(rule, context, own);
  for (const Unevaluated& entry : own.unevaluated) {
    if (rule.info.guards && !entry.error && (!context.object() || !context.old_object())) {
      context.unseen.push_back(Value::map({{"reason", entry.reason}, {"rule", entry.rule}}));
    }
  }
  append(verdict.findings, own.findings);
  append(verdict.unevaluated, own.unevaluated);
}

Verdict RuleSet::judge(Context& context) const {
  Verdict verdict;
  for (const Rule* rule : named_for(context.target()).rules) run(*rule, context, verdict);
  for (const Rule* rule : for_any_resource_.rules) run(*rule, context, verdict);
  if (context.unseen.empty()) return verdict;
  for (const Rule* rule : fallbacks_) run(*rule, context, verdict);
  return verdict;
}

Verdict RuleSet::evaluate(const Target& target, Facts& facts) const {
  Context context(target, facts);
  Verdict verdict = judge(context);
  if (target.claims_automation) {
    const Target manual = as_manual(target);
    Context second(manual, facts);
    add_as_low(verdict, judge(second));
  }
  return verdict;
}

}  // namespace kw::rules
