#include "store/selection.hpp"

#include "core/json.hpp"

namespace kw::store {
namespace {

constexpr std::string_view objects_sql =
    "SELECT id FROM objects WHERE (?1 = '[]' OR resource IN (SELECT value FROM json_each(?1)))"
    " AND ?2 IN ('', cluster) AND ?3 IN ('', namespace)";

}  // namespace

std::vector<RowId> select_edits(Connection& db, const Selection& selection) {
  const std::string sql = fmt::format(
      "SELECT id FROM requests WHERE object IN ({}) AND time BETWEEN ?4 AND ?5 AND kind = ?6 ORDER BY id", objects_sql);
  return db
      .query(sql, to_json(Value::strings(selection.resources)), selection.cluster, selection.ns, selection.since,
             selection.until, RowKind::edit)
      .integers();
}

std::vector<ObjectId> select_objects(Connection& db, const Selection& selection) {
  const std::string sql =
      fmt::format("{} AND name != '' ORDER BY (SELECT max(id) FROM requests WHERE object = objects.id)", objects_sql);
  return db.query(sql, to_json(Value::strings(selection.resources)), selection.cluster, selection.ns).integers();
}

std::vector<std::string> cluster_names(Connection& db) {
  return db.query("SELECT DISTINCT cluster FROM callers ORDER BY 1").collect([](const Query& row) {
    return row.string(0);
  });
}

}  // namespace kw::store
