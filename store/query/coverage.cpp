#include "store/query/coverage.hpp"

#include <map>

#include "store/query/clause.hpp"

namespace kw::store {
namespace {

Clause in_scope(const Filter& filter) {
  return Clause("time BETWEEN ? AND ? AND ", {filter.since, filter.until}) + object_conditions(filter);
}

Extent extent_of(Connection& db, const Filter& filter, bool held) {
  Query row = db.query(
      "SELECT sum(events), min(first_time), max(last_time) FROM blocks WHERE last_time >= ? AND first_time <= ?"
      " AND coalesce(first_seq >= (SELECT min(first_seq) FROM block_data), 0) = ?",
      filter.since, filter.until, held);
  row.step();
  return {row.integer(0), row.integer(1), row.integer(2)};
}

}  // namespace

std::vector<SourceState> source_states(Connection& db, Time noticed_since) {
  std::map<std::string, SourceState> sources;
  for (Query rows = db.query("SELECT source, delivered FROM positions"); rows.step();) {
    sources[rows.string(0)].delivered = rows.integer(1);
  }
  // Beside min(), SQLite takes the other columns from the row that has it.
  const auto losses = [&](std::string_view text, std::string_view table) {
    return db.query(
        fmt::format("SELECT source, count(*), {}, min(rowid) FROM {} WHERE noticed >= ? GROUP BY source", text, table),
        noticed_since);
  };
  for (Query rows = losses("place || ': ' || cause", "quarantine"); rows.step();) {
    sources[rows.string(0)].quarantined = rows.integer(1);
    sources[rows.string(0)].first_quarantined = rows.string(2);
  }
  for (Query rows = losses("description", "source_gaps"); rows.step();) {
    sources[rows.string(0)].gaps = rows.integer(1);
    sources[rows.string(0)].first_gap = rows.string(2);
  }
  std::vector<SourceState> states;
  for (auto& [name, state] : sources) {
    state.name = name;
    states.push_back(std::move(state));
  }
  return states;
}

std::vector<std::string> known_clusters(Connection& db) {
  return db.query("SELECT DISTINCT cluster FROM callers ORDER BY 1").collect([](const Query& row) {
    return row.string(0);
  });
}

Extent held_extent(Connection& db, const Filter& filter) { return extent_of(db, filter, true); }

Extent pruned_extent(Connection& db, const Filter& filter) { return extent_of(db, filter, false); }

void for_each_gap(Connection& db, const Filter& filter, const std::function<void(RowId, std::string_view)>& visit) {
  // Versions prove a gap without opening an event. Managed fields prove others, but only judging reads those.
  const Clause select =
      "SELECT requests.id, namespace FROM requests CROSS JOIN objects ON objects.id = object"
      " WHERE (gap OR requests.id IN (SELECT row FROM standing WHERE json_type(record, '$.gap') = 'object')) AND ";
  for (Query rows = (select + in_scope(filter)).run(db); rows.step();) visit(rows.integer(0), rows.text(1));
}

void for_each_unevaluated(Connection& db, const Filter& filter, const VisitUnevaluated& visit) {
  const Clause select =
      "SELECT row, rule, reason, max(error), cluster, api_group, resource, subresource, namespace, name"
      " FROM unevaluated CROSS JOIN requests ON requests.id = row CROSS JOIN objects ON objects.id = object WHERE " +
      in_scope(filter) + " GROUP BY row, rule";
  for (Query rows = select.run(db); rows.step();) {
    visit(rows.integer(0), {rows.text(4), rows.text(5), rows.text(6), rows.text(7), rows.text(8), rows.text(9)},
          {rows.string(1), rows.string(2), rows.integer(3) != 0});
  }
}

}  // namespace kw::store
