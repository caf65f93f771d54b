#include "store/query/violations.hpp"

#include "core/json.hpp"
#include "store/query/clause.hpp"

namespace kw::store {
namespace {

const Clause select_standing = "SELECT number, row, time, record FROM standing WHERE ";

Violation read_violation(const Query& row) {
  return {row.integer(0), row.integer(1), row.integer(2), parse_json(row.text(3))};
}

template <class Enum>
bool allows_name(const std::vector<Enum>& choices, const Value& name) {
  return choices.empty() || std::ranges::any_of(choices, [&](Enum each) { return name_of(each) == name.as_string(); });
}

// A violation outlives its row, so only its record can be asked.
bool allows_record(const Filter& filter, const Value& record) {
  return allows(filter.rules, record["rule"].as_string()) && allows_name(filter.severities, record["severity"]) &&
         filter.allows_place(place_of(record)) && filter.allows_actor(record["actor"]) &&
         allows_name(filter.origins, record["origin"]) && allows_name(filter.outcomes, record["outcome"]) &&
         allows(filter.verbs, parse_verb(record["verb"].as_string()));
}

}  // namespace

Place place_of(const Value& record) {
  const Value& object = record["object"];
  return {record["cluster"].as_string(),     object["group"].as_string(),     object["resource"].as_string(),
          record["subresource"].as_string(), object["namespace"].as_string(), object["name"].as_string()};
}

void for_each_violation(Connection& db, const Filter& filter, const Window& window,
                        const std::function<bool(const Violation&)>& visit) {
  Clause select = select_standing;
  if (window.after) {
    select += {"+time BETWEEN ? AND ? AND number > ? ORDER BY number", {filter.since, filter.until, *window.after}};
  } else {
    const Cursor from = window.older_than.value_or(Cursor{latest_time + 1});
    select += {"time BETWEEN ? AND ? AND (+time, +violation) < (?, ?) ORDER BY time DESC, violation DESC",
               {filter.since, std::min(filter.until, from.time), from.time, from.key}};
  }
  for (Query rows = select.run(db); rows.step(); db.check_deadline()) {
    const Violation violation = read_violation(rows);
    if (allows_record(filter, violation.record) && !visit(violation)) return;
  }
}

int64_t last_journal_number(Connection& db) {
  return db.query("SELECT max(number) FROM journal").first_integer().value_or(0);
}

std::optional<Violation> find_violation(Connection& db, std::string_view id) {
  Query row = (select_standing + Clause("violation = ?", {id})).run(db);
  return row.step() ? std::optional(read_violation(row)) : std::nullopt;
}

std::vector<Violation> violations_of_row(Connection& db, RowId row) {
  return (select_standing + Clause("row = ? ORDER BY +violation", {row})).run(db).collect(read_violation);
}

std::vector<Violation> violations_of_object(Connection& db, ObjectId object) {
  const Clause rows{"row IN (SELECT id FROM requests WHERE object = ?) ORDER BY +time, +violation", {object}};
  return (select_standing + rows).run(db).collect(read_violation);
}

}  // namespace kw::store
