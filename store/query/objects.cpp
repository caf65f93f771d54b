#include "store/query/objects.hpp"

#include "store/query/clause.hpp"

namespace kw::store {
namespace {

// The first resource, group and cluster at or after those of `from`. They lead the index, and are few.
std::optional<ObjectKey> scope_from(Connection& db, const ObjectKey& from) {
  Query row = db.query(
      "SELECT cluster, api_group, resource FROM objects WHERE (resource, api_group, cluster) >= (?, ?, ?)"
      " ORDER BY resource, api_group, cluster LIMIT 1",
      from.resource, from.group, from.cluster);
  return row.step() ? std::optional(ObjectKey{row.string(0), row.string(1), row.string(2)}) : std::nullopt;
}

bool allows_scope(const Filter& filter, const ObjectKey& scope) {
  const auto is_chosen = [&](const ResourceChoice& choice) { return choice.names(scope.group, scope.resource); };
  return allows(filter.clusters, scope.cluster) &&
         (filter.resources.empty() || std::ranges::any_of(filter.resources, is_chosen));
}

// Those after the namespace and name of `scope`. Returns false if `visit` did.
bool visit_scope(Connection& db, const Filter& filter, const ObjectKey& scope,
                 const std::function<bool(const KnownObject&)>& visit) {
  Clause select{"SELECT id, namespace, name FROM objects WHERE resource = ? AND api_group = ? AND cluster = ?",
                {scope.resource, scope.group, scope.cluster}};
  if (!scope.name.empty()) select += {" AND (namespace, name) > (?, ?)", {scope.ns, scope.name}};
  select += " AND " + matches("namespace", filter.namespaces) + " AND " + matches("name", filter.names);
  select +=
      {" AND name != '' AND EXISTS (SELECT 1 FROM requests WHERE object = objects.id AND kind != ?)"
       " ORDER BY namespace, name",
       {static_cast<int>(RowKind::request)}};
  for (Query rows = select.run(db); rows.step();) {
    if (!visit({rows.integer(0), {scope.cluster, scope.group, scope.resource, rows.string(1), rows.string(2)}})) {
      return false;
    }
  }
  return true;
}

}  // namespace

void for_each_object(Connection& db, const Filter& filter, const std::optional<ObjectKey>& after,
                     const std::function<bool(const KnownObject&)>& visit) {
  for (auto scope = after ? after : scope_from(db, {}); scope; scope = scope_from(db, *scope)) {
    if (allows_scope(filter, *scope) && !visit_scope(db, filter, *scope, visit)) return;
    scope->cluster += '\0';  // the next possible name
  }
}

std::vector<KnownObject> first_objects(Connection& db, const Filter& filter, size_t limit) {
  std::vector<KnownObject> objects;
  for_each_object(db, filter, {}, [&](const KnownObject& object) {
    objects.push_back(object);
    return objects.size() < limit;
  });
  return objects;
}

bool has_resource(Connection& db, std::string_view resource) {
  return db.query("SELECT 1 FROM objects WHERE resource = ?", resource).step();
}

}  // namespace kw::store
