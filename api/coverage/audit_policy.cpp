#include "api/coverage/audit_policy.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace kw::api {
namespace {

using Names = std::set<std::string>;
using ByGroup = std::map<std::string, Names>;  // no names: the whole group

const Names write_verbs = {"create", "update", "patch", "delete", "deletecollection"};

const ByGroup holding_secrets = {
    {"", {"secrets", "serviceaccounts/token"}},
    {"authentication.k8s.io", {"tokenreviews"}},
    {"oauth.openshift.io", {}},
};

// Most of a cluster's writes, and none of them an edit.
const ByGroup heartbeats = {
    {"", {"events"}},
    {"events.k8s.io", {}},
    {"coordination.k8s.io", {}},
    {"authentication.k8s.io", {}},
    {"authorization.k8s.io", {}},
};

Value list_of(const Names& names) { return Value::strings({names.begin(), names.end()}); }

Value policy_rule(std::string_view level, const Names& verbs, const ByGroup& resources) {
  Value rule = Value::map({{"level", level}});
  if (!verbs.empty()) rule = rule.with("verbs", list_of(verbs));
  List groups;
  for (const auto& [group, names] : resources) {
    const Value entry = Value::map({{"group", group}});
    groups.push_back(names.empty() || names.contains("*") ? entry : entry.with("resources", list_of(names)));
  }
  return groups.empty() ? rule : rule.with("resources", Value::list(std::move(groups)));
}

// An object's history needs each of its writes, whichever of them a rule is about.
Names verbs_of(const rules::Match& match) {
  if (match.on_edits()) return write_verbs;
  Names verbs;
  for (auto verb = Verb::get; verb <= Verb::remove_collection; verb = static_cast<Verb>(static_cast<int>(verb) + 1)) {
    if (match.verbs.contains(verb) && verb != Verb::watch) verbs.emplace(name_of(verb));
  }
  return verbs;
}

bool lists(const ByGroup& resources, const rules::ResourcePattern& pattern) {
  const auto group = resources.find(pattern.group);
  return group != resources.end() && (group->second.empty() || group->second.contains(pattern.resource));
}

void add_names(Names& names, const rules::ResourcePattern& pattern, bool with_subresources) {
  if (pattern.resource == "*" || with_subresources || pattern.subresource == "*") {
    names.insert({pattern.resource, pattern.resource + "/*"});
  } else {
    names.insert(pattern.subresource.empty() ? pattern.resource : pattern.resource + '/' + pattern.subresource);
  }
}

}  // namespace

// The first entry that matches a request decides.
List policy_entries_for(const std::vector<rules::Match>& matches) {
  // A policy cannot name a resource without its group, so a rule that leaves the group open needs every write.
  const bool every_write = std::ranges::any_of(matches, [](const rules::Match& match) {
    return match.on_edits() && std::ranges::count(match.resources, "*", &rules::ResourcePattern::group) > 0;
  });
  std::map<Names, ByGroup> named;  // by verbs
  for (const rules::Match& match : matches) {
    const Names verbs = verbs_of(match);
    for (const rules::ResourcePattern& pattern : match.resources) {
      const bool is_covered = every_write && std::ranges::includes(write_verbs, verbs) && !lists(heartbeats, pattern);
      if (verbs.empty() || pattern.group == "*" || is_covered || lists(holding_secrets, pattern)) continue;
      add_names(named[verbs][pattern.group], pattern, match.on_edits());
    }
  }

  List entries = {policy_rule("Metadata", {}, holding_secrets)};
  for (const auto& [verbs, resources] : named) entries.push_back(policy_rule("RequestResponse", verbs, resources));
  if (every_write) {
    entries.push_back(policy_rule("Metadata", {}, heartbeats));
    entries.push_back(policy_rule("RequestResponse", write_verbs, {}));
  }
  return entries;
}

Value audit_policy_for(const rules::RuleSet& rules) {
  std::vector<rules::Match> matches;
  for (const auto& rule : rules.rules()) {
    if (!rule->info.enabled || !rule->needs_bodies()) continue;
    matches.insert(matches.end(), rule->info.matches.begin(), rule->info.matches.end());
  }
  List entries = policy_entries_for(matches);
  entries.insert(
      entries.begin(),
      Value::map({{"level", "None"}, {"nonResourceURLs", list_of({"/healthz*", "/livez*", "/readyz*", "/version"})}}));
  entries.push_back(policy_rule("Metadata", {}, {}));
  return Value::map({{"apiVersion", "audit.k8s.io/v1"},
                     {"kind", "Policy"},
                     {"omitStages", list_of({"RequestReceived"})},
                     {"rules", Value::list(std::move(entries))}});
}

}  // namespace kw::api
