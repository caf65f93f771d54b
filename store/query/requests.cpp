#include "store/query/requests.hpp"

#include <absl/strings/numbers.h>

#include "store/query/clause.hpp"
#include "store/reader.hpp"

namespace kw::store {
namespace {

// Up to this many objects, gathering and sorting their rows beats reading all rows in time order.
constexpr int64_t few_objects = 2000;

Clause chosen_objects(const Filter& filter) { return "SELECT id FROM objects WHERE " + object_conditions(filter); }

Clause subresource_conditions(const Filter& filter) {
  std::vector<Clause> tests;
  for (const ResourceChoice& choice : filter.resources) {
    tests.push_back({"(SELECT resource FROM objects WHERE objects.id = object) = ?", {choice.resource}});
    if (choice.subresource) tests.back() += {" AND subresource = ?", {*choice.subresource}};
  }
  const auto has_one = [](const ResourceChoice& choice) { return choice.subresource.has_value(); };
  return std::ranges::any_of(filter.resources, has_one) ? either(tests) : "1";
}

// All but the rules and severities.
Clause request_conditions(const Filter& filter, Time until) {
  Clause where{"time BETWEEN ? AND ?", {filter.since, until}};
  if (filter.names_objects() || !filter.clusters.empty()) where += " AND object IN (" + chosen_objects(filter) + ")";
  if (!filter.actors.empty()) where += " AND actor IN (SELECT id FROM actors WHERE " + actor_conditions(filter) + ")";
  return where + " AND " + subresource_conditions(filter) + " AND " + is_among("origin", filter.origins) + " AND " +
         is_among("outcome", filter.outcomes) + " AND " + is_among("verb", filter.verbs);
}

Clause edit_conditions(const Filter& filter, Time until) {
  Clause where = "kind = 0 AND " + request_conditions(filter, until);
  if (!filter.names_violations()) return where;
  return where + " AND id IN (SELECT row FROM standing WHERE " + violation_conditions(filter) + ")";
}

bool excludes_controllers(Connection& db, const Filter& filter) {
  if (!allows(filter.origins, Origin::controller)) return true;
  if (filter.actors.empty()) return false;
  return !("SELECT 1 FROM actors WHERE origin = 0 AND " + actor_conditions(filter)).run(db).step();
}

bool names_few_objects(Connection& db, const Filter& filter) {
  if (!filter.names_objects()) return false;
  return !(chosen_objects(filter) + Clause(" LIMIT 1 OFFSET ?", {few_objects})).run(db).step();
}

// The planner has no statistics, so the index is chosen here. Ends where a condition may follow.
Clause from_requests(Connection& db, const Filter& filter, bool in_time_order) {
  if (filter.names_violations()) return " FROM requests NOT INDEXED WHERE ";
  if (names_few_objects(db, filter)) return " FROM requests INDEXED BY requests_by_object WHERE ";
  if (excludes_controllers(db, filter)) {
    return " FROM requests INDEXED BY requests_not_by_controllers WHERE origin > 0 AND ";
  }
  if (in_time_order) return " FROM requests INDEXED BY requests_by_time WHERE ";
  Query blocks =
      db.query("SELECT min(first_seq), max(first_seq + events) FROM blocks WHERE last_time >= ? AND first_time <= ?",
               filter.since, filter.until);
  blocks.step();
  return {" FROM requests NOT INDEXED WHERE id BETWEEN ? AND ? AND ",
          {row_id(blocks.integer(0)), row_id(blocks.integer(1))}};
}

Time end_of(const Window& window, Time until) {
  return window.older_than ? std::min(until, window.older_than->time) : until;
}

void visit_rows(Connection& db, const Clause& source, const Window& window,
                const std::function<bool(const Row&)>& visit) {
  Clause select = fmt::format("SELECT {}", row_columns) + source;
  if (RowId id = 0; window.older_than && absl::SimpleAtoi(window.older_than->key, &id)) {
    select += {" AND (+time, +id) < (?, ?)", {window.older_than->time, id}};
  }
  select += window.after ? Clause(" AND id > ? ORDER BY id", {*window.after}) : " ORDER BY time DESC, id DESC";
  for (Query rows = select.run(db); rows.step() && visit(read_row(rows));) db.check_deadline();
}

UnevaluatedCount read_unevaluated(const Query& row) {
  return {row.string(0), row.integer(1), row.integer(2), row.string(3)};
}

}  // namespace

void for_each_edit(Connection& db, const Filter& filter, const Window& window,
                   const std::function<bool(const Row&)>& visit) {
  const Clause from = window.after ? " FROM requests NOT INDEXED WHERE " : from_requests(db, filter, true);
  visit_rows(db, from + edit_conditions(filter, end_of(window, filter.until)), window, visit);
}

RowId last_row_id(Connection& db) { return db.query("SELECT max(id) FROM requests").first_integer().value_or(0); }

void for_each_row_of(Connection& db, ObjectId object, Time since, Time until, const Window& window,
                     const std::function<bool(const Row&)>& visit) {
  const Clause source{" FROM requests WHERE object = ? AND time BETWEEN ? AND ? AND kind != ?",
                      {object, since, end_of(window, until), static_cast<int>(RowKind::request)}};
  visit_rows(db, source, window, visit);
}

void for_each_edit_mark(Connection& db, const Filter& filter, const std::function<void(const EditMark&)>& visit) {
  const Clause select =
      "SELECT time, origin, actor, object" + from_requests(db, filter, false) + edit_conditions(filter, filter.until);
  for (Query rows = select.run(db); rows.step();) {
    visit({rows.integer(0), static_cast<Origin>(rows.integer(1)), rows.integer(2), rows.integer(3)});
  }
}

std::vector<UnevaluatedCount> count_unevaluated(Connection& db, const Filter& filter, int64_t limit) {
  const Clause select =
      "SELECT rule, count(*), sum(error), min(reason) FROM (SELECT rule, max(error) AS error, reason"
      " FROM unevaluated CROSS JOIN requests NOT INDEXED ON id = row WHERE " +
      matches("rule", filter.rules) + " AND " + request_conditions(filter, filter.until) +
      Clause(" GROUP BY row, rule LIMIT ?) GROUP BY rule ORDER BY 2 DESC, 1", {limit});
  return select.run(db).collect(read_unevaluated);
}

std::vector<UnevaluatedCount> unevaluated_of(Connection& db, RowId row) {
  return db.query("SELECT rule, 1, error, reason FROM unevaluated WHERE row = ?", row).collect(read_unevaluated);
}

}  // namespace kw::store
