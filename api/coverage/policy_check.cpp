#include "api/coverage/policy_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "api/coverage/findings.hpp"
#include "api/coverage/scope.hpp"
#include "api/query/resource_names.hpp"
#include "api/render/prose.hpp"

namespace kw::api {
namespace {

using Names = std::set<std::string>;

// Stands for every user, namespace, name, group or resource that a policy does not name.
const std::string other = "(other)";

struct SecretRequest {
  std::string verb, group, resource, subresource;
  Level leaks_from;
};

const SecretRequest secret_requests[] = {
    {"create", "", "secrets", "", Level::request},
    {"update", "", "secrets", "", Level::request},
    {"patch", "", "secrets", "", Level::request},
    {"get", "", "secrets", "", Level::request_response},
    {"list", "", "secrets", "", Level::request_response},
    {"create", "", "serviceaccounts", "token", Level::request_response},
    {"create", "authentication.k8s.io", "tokenreviews", "", Level::request},
};

// Callers and places: one that the policy does not name, and each that an entry singles out.
std::vector<Probe> situations(const Policy& policy) {
  const Probe usual{.user = other, .user_groups = {"system:authenticated"}, .ns = other, .name = other};
  std::vector<Probe> all = {usual};
  for (const PolicyEntry& entry : policy) {
    Probe first = usual;
    if (!entry.users.empty()) first.user = entry.users.front();
    if (!entry.user_groups.empty()) first.user_groups.push_back(entry.user_groups.front());
    if (!entry.namespaces.empty()) first.ns = entry.namespaces.front();
    for (const std::string& user : entry.users) all.emplace_back(first).user = user;
    for (const std::string& group : entry.user_groups) all.emplace_back(first).user_groups.back() = group;
    for (const std::string& ns : entry.namespaces) all.emplace_back(first).ns = ns;
    for (const PolicyEntry::Resources& choice : entry.resources) {
      for (const std::string& name : choice.names) all.emplace_back(first).name = name;
    }
  }
  return all;
}

bool is_machine(const Probe& probe) {
  const std::string& group = probe.user_groups.back();
  return (probe.user.starts_with("system:") && probe.user != "system:anonymous" && probe.user != "system:admin") ||
         probe.user == "kubelet" || group == "system:nodes" || group.starts_with("system:serviceaccounts");
}

std::vector<std::string> verbs_of(const rules::Match& match) {
  using rules::Operation;
  std::vector<std::string> verbs;
  for (const auto& [verb, operation] : {std::pair(Verb::get, Operation::none),
                                        {Verb::list, Operation::none},
                                        {Verb::watch, Operation::none},
                                        {Verb::create, Operation::create},
                                        {Verb::update, Operation::update},
                                        {Verb::patch, Operation::update},
                                        {Verb::remove, Operation::remove}}) {
    if (match.verbs.contains(verb) || match.operations.contains(operation)) verbs.emplace_back(name_of(verb));
  }
  return verbs;
}

class PolicyCheck {
 public:
  explicit PolicyCheck(const Policy& policy) : policy_(policy), situations_(situations(policy)) {}

  void look_for_leaks() {
    for (Probe probe : situations_) {
      for (const SecretRequest& request : secret_requests) {
        std::tie(probe.verb, probe.group, probe.resource, probe.subresource) =
            std::tie(request.verb, request.group, request.resource, request.subresource);
        if (!probe.group.empty()) probe.ns.clear();  // reviews have no namespace
        const size_t entry = deciding(probe);
        if (policy_[entry].level >= request.leaks_from) leaks_[entry].insert(resource_of(probe));
      }
    }
  }

  void look_for_blindness(const rules::Rule& rule) {
    for (const rules::Match& match : rule.info.matches) {
      for (const rules::ResourcePattern& pattern : match.resources) {
        for (const Probe& situation : situations_) {
          // Every policy drops some of the machines' reads, and should.
          if (is_machine(situation) && (!match.on_edits() || !match.origins.contains(Origin::controller))) continue;
          try_pattern(rule, match, pattern, situation);
        }
      }
    }
  }

  Value record() const {
    std::vector<CoverageFinding> findings;
    findings.reserve(leaks_.size());
    for (const auto& [entry, resources] : leaks_) {
      findings.push_back({.kind = "secret-bodies",
                          .count = std::ssize(resources),
                          .summary = fmt::format("{} writes secret values to the log, for {}.", describe(entry),
                                                 enumerated({resources.begin(), resources.end()})),
                          .fix = "Put the audit policy lines first in the policy.",
                          .wanted_bodies = std::vector<rules::Match>()});
    }
    List rules;
    for (const auto& [entry, blind] : blind_) {
      findings.push_back(blindness(entry, blind));
      for (const auto& [rule, resources] : blind.rules) {
        rules.push_back(Value::map({{"rule", rule},
                                    {"reason", describe(entry)},
                                    {"resources", Value::strings({resources.begin(), resources.end()})}}));
      }
    }
    return findings_record(findings).with("rules", Value::list(std::move(rules)));
  }

 private:
  struct Blind {
    std::map<std::string, Names> rules;  // with their resources
    std::vector<rules::Match> wanted_bodies;
  };

  static std::string resource_of(const Probe& probe) {
    if (probe.resource == other) return probe.group == other ? "any other resource" : "*." + probe.group;
    return qualified_resource(probe.group, probe.resource) + (probe.subresource.empty() ? "" : "/" + probe.subresource);
  }

  size_t deciding(const Probe& probe) const {
    return std::ranges::find_if(policy_, [&](const PolicyEntry& entry) { return entry.matches(probe); }) -
           policy_.begin();
  }

  void try_pattern(const rules::Rule& rule, const rules::Match& match, const rules::ResourcePattern& pattern,
                   Probe probe) {
    probe.group = pattern.group == "*" ? other : pattern.group;
    probe.resource = pattern.resource == "*" ? other : pattern.resource;
    probe.subresource = pattern.subresource == "*" ? "" : pattern.subresource;
    if (is_cluster_scoped(probe.group, probe.resource)) probe.ns = probe.resource == "namespaces" ? probe.ns : "";
    const bool holds_secrets = probe.resource == "secrets" || probe.subresource == "token";
    for (const std::string& verb : verbs_of(match)) {
      probe.verb = verb;
      const bool needs_bodies = rule.needs_bodies() && !holds_secrets && is_write(parse_verb(verb)) &&
                                (match.on_edits() || pattern.group != "*");
      const size_t entry = deciding(probe);
      if (policy_[entry].level >= (needs_bodies ? Level::request_response : Level::metadata)) continue;
      const bool is_new = blind_[entry].rules[rule.info.id].insert(resource_of(probe)).second;
      if (is_new && needs_bodies) blind_[entry].wanted_bodies.emplace_back(match).resources = {pattern};
    }
  }

  std::string describe(size_t index) const {
    if (index + 1 == policy_.size()) return "The lack of a last entry that matches all";
    const PolicyEntry& entry = policy_[index];
    std::string text = fmt::format("Entry {} ({}", index + 1, name_of(entry.level));
    if (!entry.users.empty()) text += ", for " + enumerated(entry.users);
    if (!entry.user_groups.empty()) text += ", for members of " + enumerated(entry.user_groups);
    if (!entry.namespaces.empty()) text += ", in " + enumerated(entry.namespaces);
    return text + ")";
  }

  CoverageFinding blindness(size_t entry, const Blind& blind) const {
    std::vector<std::string> names;
    names.reserve(blind.rules.size());
    for (const auto& [rule, resources] : blind.rules) names.push_back(rule);
    const bool drops = policy_[entry].level == Level::none;
    CoverageFinding finding{drops ? "not-logged" : "no-bodies", std::ssize(names),
                            fmt::format("{} {}, which blinds {}: {}.", describe(entry),
                                        drops ? "drops requests" : "leaves the stored object out",
                                        number_of(std::ssize(names), "rule"), enumerated(names))};
    if (drops) {
      finding.fix = entry + 1 == policy_.size() ? "End the policy with the entry \"- level: Metadata\". "
                                                : "Give it the level Metadata, and keep the stage ResponseComplete. ";
    }
    if (blind.wanted_bodies.empty()) return finding;
    finding.fix += "Put the audit policy lines first in the policy.";
    finding.wanted_bodies = blind.wanted_bodies;
    return finding;
  }

  const Policy& policy_;
  std::vector<Probe> situations_;
  std::map<size_t, Names> leaks_;  // by the entry that decides, as is the next
  std::map<size_t, Blind> blind_;
};

}  // namespace

Value check_policy(const Policy& policy, const rules::RuleSet& rules) {
  PolicyCheck check(policy);
  check.look_for_leaks();
  for (const auto& rule : rules.rules()) {
    if (rule->info.enabled && !rule->info.fallback) check.look_for_blindness(*rule);
  }
  return check.record();
}

}  // namespace kw::api
