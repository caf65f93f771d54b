#include "store/query/sources.hpp"

#include "store/query/clause.hpp"

namespace kw::store {
namespace {

Span read_span(Query row) { return row.step() && !row.is_null(0) ? Span{row.integer(0), row.integer(1)} : Span(); }

SourceTrouble read_trouble(const Query& row) { return {row.string(0), row.integer(1), row.string(2), row.integer(3)}; }

}  // namespace

Span stored_span(Connection& db) { return read_span(db.query("SELECT min(first_time), max(last_time) FROM blocks")); }

Span held_span(Connection& db) {
  return read_span(db.query(
      "SELECT min(first_time), max(last_time) FROM blocks WHERE first_seq >= (SELECT min(first_seq) FROM block_data)"));
}

std::vector<ClusterActivity> cluster_activity(Connection& db, const Filter& filter) {
  const Clause select = Clause(
                            "SELECT cluster, sum(events), min(minute), max(minute), count(*) FROM activity"
                            " WHERE minute > ? AND minute <= ? AND ",
                            {filter.since - one_minute, filter.until}) +
                        matches("cluster", filter.clusters) + " GROUP BY cluster";
  return select.run(db).collect([](const Query& row) {
    return ClusterActivity{row.string(0), row.integer(1), {row.integer(2), row.integer(3)}, row.integer(4)};
  });
}

std::vector<SourcePosition> source_positions(Connection& db) {
  return db.query("SELECT source, position FROM positions WHERE source NOT GLOB 'alerts:*'")
      .collect([](const Query& row) { return SourcePosition{row.string(0), row.string(1)}; });
}

std::vector<SourceTrouble> latest_gaps(Connection& db, int64_t limit) {
  return db.query("SELECT source, noticed, description, 1 FROM source_gaps ORDER BY rowid DESC LIMIT ?", limit)
      .collect(read_trouble);
}

// With max(), SQLite takes `cause` from the row that has the maximum.
std::vector<SourceTrouble> latest_quarantined(Connection& db, int64_t limit) {
  return db
      .query("SELECT source, max(noticed), cause, count(*) FROM quarantine GROUP BY source ORDER BY 2 DESC LIMIT ?",
             limit)
      .collect(read_trouble);
}

}  // namespace kw::store
