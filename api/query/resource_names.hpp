#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "api/query/session.hpp"
#include "store/query/filter.hpp"

namespace kw::api {

// What a user may mean by a resource, as kubectl takes it: a plural, a singular, a kind or a short name, then
// optionally ".VERSION", ".GROUP" and "/SUBRESOURCE". Custom resources' names come from the definitions in the log.
std::vector<store::ResourceChoice> resources_named(Session& session, std::string_view name);

// "deployments.apps", or "pods".
std::string qualified_resource(std::string_view group, std::string_view resource);

}  // namespace kw::api
