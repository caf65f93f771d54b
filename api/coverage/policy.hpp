#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// An audit.k8s.io/v1 Policy, evaluated as the apiserver does.
namespace kw::api {

enum class Level : uint8_t { none, metadata, request, request_response };
std::string_view name_of(Level level);

// A request on a resource.
struct Probe {
  std::string user;
  std::vector<std::string> user_groups;
  std::string ns, name;
  std::string verb, group, resource, subresource;
};

struct PolicyEntry {
  struct Resources {
    std::string group;
    std::vector<std::string> resources, names;
  };

  Level level = Level::none;  // also where the final stage is omitted
  std::vector<std::string> users, user_groups, verbs, namespaces;
  std::vector<Resources> resources;
  bool non_resource = false;

  bool matches(const Probe& probe) const;
};

// The first entry that matches a request gives its level. The last one is added here: it matches all, and logs nothing.
using Policy = std::vector<PolicyEntry>;

// Throws Error naming the file, line and column.
Policy parse_policy(std::string_view text, const std::string& source);

}  // namespace kw::api
