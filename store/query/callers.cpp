#include "store/query/callers.hpp"

#include "core/json.hpp"
#include "store/query/clause.hpp"

namespace kw::store {
namespace {

// A person who came through a proxy or a shared cloud role is named only inside the caller's key.
Clause named_inside(const Patterns& actors) {
  Patterns within_key;
  within_key.reserve(actors.size());
  for (const std::string& actor : actors) within_key.push_back(fmt::format("*{}*", to_json(actor)));
  // The first condition is that of the index callers_for_others.
  return R"((instr(key, '"impersonated":{') OR instr(key, '"arn":')) AND )" + matches("key", within_key);
}

// Reads have no row in `actors`, so this also follows the tokens that a caller minted and the shells that it opened.
Clause reached_by(const Filter& filter) {
  return "WITH RECURSIVE reached(id) AS (SELECT id FROM callers WHERE " + matches("username", filter.actors) +
         " UNION SELECT caller FROM actors WHERE " + actor_conditions(filter) + " UNION SELECT id FROM callers WHERE " +
         named_inside(filter.actors) +
         " UNION SELECT callers.id FROM reached CROSS JOIN accesses ON caller = reached.id"
         "   CROSS JOIN callers ON (token = target OR pod = target) AND callers.cluster = accesses.cluster)"
         " SELECT id FROM reached";
}

}  // namespace

void for_each_caller(Connection& db, const Filter& filter, const std::function<void(const KnownCaller&)>& visit) {
  Clause select{
      "SELECT id, first_time, last_time, events, username, key FROM callers WHERE last_time >= ? AND first_time <= ?",
      {filter.since, filter.until}};
  select += " AND " + matches("cluster", filter.clusters);
  if (!filter.actors.empty()) select += " AND id IN (" + reached_by(filter) + ")";
  for (Query rows = select.run(db); rows.step(); db.check_deadline()) {
    visit({{rows.integer(0), rows.integer(1), rows.integer(2)}, rows.integer(3), rows.string(4), rows.string(5)});
  }
}

std::string actor_name(Connection& db, ActorId id) {
  return db.query("SELECT name FROM actors WHERE id = ?", id).first_string().value_or("");
}

std::vector<UsedGrant> grants_used_by(Connection& db, std::string_view cluster, std::string_view username) {
  return db
      .query("SELECT reason, first_time FROM grants WHERE username = ? AND cluster = ? ORDER BY 2, 1", username,
             cluster)
      .collect([](const Query& row) { return UsedGrant{row.string(0), row.integer(1)}; });
}

}  // namespace kw::store
