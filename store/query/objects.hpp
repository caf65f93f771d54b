#pragma once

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

// The first `limit` objects that match the filter's clusters, resources, namespaces and names, and that have an edit or
// a baseline. They come in the order of resource, group, cluster, namespace and name.
std::vector<KnownObject> search_objects(Connection& db, const Filter& filter, int64_t limit);

// The distinct resources of all objects, sorted.
std::vector<std::string> known_resources(Connection& db);

}  // namespace kw::store
