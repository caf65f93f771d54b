#include "store/query/objects.hpp"

#include "store/query/clause.hpp"

namespace kw::store {

std::vector<KnownObject> search_objects(Connection& db, const Filter& filter, int64_t limit) {
  const Clause select =
      "SELECT id, cluster, api_group, resource, namespace, name FROM objects WHERE " + object_conditions(filter) +
      Clause(
          " AND name != '' AND EXISTS (SELECT 1 FROM requests WHERE object = objects.id AND kind != ?)"
          " ORDER BY resource, api_group, cluster, namespace, name LIMIT ?",
          {static_cast<int>(RowKind::request), limit});
  return select.run(db).collect([](const Query& row) {
    return KnownObject{row.integer(0), {row.string(1), row.string(2), row.string(3), row.string(4), row.string(5)}};
  });
}

// One index search for each resource, however many objects there are.
std::vector<std::string> known_resources(Connection& db) {
  std::vector<std::string> resources;
  while (auto next =
             db.query("SELECT min(resource) FROM objects WHERE resource > ?", resources.empty() ? "" : resources.back())
                 .first_string()) {
    resources.push_back(std::move(*next));
  }
  return resources;
}

}  // namespace kw::store
