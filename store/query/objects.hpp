#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/row.hpp"
#include "store/query/filter.hpp"
#include "store/sql.hpp"

namespace kw::store {

struct KnownObject {
  ObjectId id = 0;
  ObjectKey key;
};

// The objects that match the filter's clusters, resources, namespaces and names, and that have an edit or a baseline.
// They come in the order of resource, group, cluster, namespace and name. Stops when `visit` returns false.
void for_each_object(Connection& db, const Filter& filter, const std::optional<ObjectKey>& after,
                     const std::function<bool(const KnownObject&)>& visit);
std::vector<KnownObject> first_objects(Connection& db, const Filter& filter, size_t limit);

bool has_resource(Connection& db, std::string_view resource);

}  // namespace kw::store
