#include "api/coverage/policy.hpp"

#include <algorithm>
#include <array>

#include "analyzers/rules/document.hpp"

namespace kw::api {
namespace {

using rules::Node;

constexpr std::array<std::string_view, 4> level_names = {"None", "Metadata", "Request", "RequestResponse"};

bool has(const std::vector<std::string>& list, std::string_view item) { return std::ranges::count(list, item) > 0; }

bool admits(const std::vector<std::string>& list, std::string_view item) { return list.empty() || has(list, item); }

Level parse_level(std::string_view name) {
  const auto* found = std::ranges::find(level_names, name);
  if (found == level_names.end())
    throw Error("unknown level '{}'; use None, Metadata, Request or RequestResponse", name);
  return static_cast<Level>(found - level_names.begin());
}

bool omits_final_stage(const Node& holder) { return has(holder["omitStages"].texts(), "ResponseComplete"); }

bool names(const PolicyEntry::Resources& choice, const Probe& probe) {
  if (choice.group != probe.group && choice.group != "*") return false;
  if (choice.resources.empty()) return true;
  const auto lists = [&](const std::string& spelling) { return has(choice.resources, spelling); };
  return admits(choice.names, probe.name) &&
         (lists("*") || lists(probe.resource + "/*") ||
          (probe.subresource.empty()
               ? lists(probe.resource)
               : lists(probe.resource + '/' + probe.subresource) || lists("*/" + probe.subresource)));
}

PolicyEntry parse_entry(const Node& node) {
  node.allow_keys({"level", "users", "userGroups", "verbs", "resources", "namespaces", "nonResourceURLs", "omitStages",
                   "omitManagedFields"});
  PolicyEntry entry{.level = node.require("level").parsed(parse_level),
                    .users = node["users"].texts(),
                    .user_groups = node["userGroups"].texts(),
                    .verbs = node["verbs"].texts(),
                    .namespaces = node["namespaces"].texts(),
                    .non_resource = !node["nonResourceURLs"].texts().empty()};
  for (const Node& choice : node["resources"].items()) {
    choice.allow_keys({"group", "resources", "resourceNames"});
    entry.resources.push_back({choice["group"].text(), choice["resources"].texts(), choice["resourceNames"].texts()});
  }
  return entry;
}

}  // namespace

std::string_view name_of(Level level) { return level_names.at(static_cast<size_t>(level)); }

bool PolicyEntry::matches(const Probe& probe) const {
  const auto is_listed = [&](const std::string& group) { return admits(user_groups, group); };
  const auto is_named = [&](const Resources& choice) { return names(choice, probe); };
  return !non_resource && admits(verbs, probe.verb) && admits(users, probe.user) && admits(namespaces, probe.ns) &&
         std::ranges::any_of(probe.user_groups, is_listed) &&
         (resources.empty() || std::ranges::any_of(resources, is_named));
}

Policy parse_policy(std::string_view text, const std::string& source) {
  const std::vector<Node> documents = Node::parse(text, source);
  if (documents.size() != 1 || documents[0].value()["kind"].as_string() != "Policy") {
    throw Error("{} is not an audit policy: expected one document of kind Policy", source);
  }
  const Node& root = documents[0];
  root.allow_keys({"apiVersion", "kind", "metadata", "rules", "omitStages", "omitManagedFields"});
  Policy policy;
  for (const Node& node : root.require("rules").items()) {
    policy.push_back(parse_entry(node));
    if (omits_final_stage(root) || omits_final_stage(node)) policy.back().level = Level::none;
  }
  policy.emplace_back();
  return policy;
}

}  // namespace kw::api
