#include "store/pruning.hpp"

#include "core/json.hpp"
#include "store/compression.hpp"
#include "store/logbook.hpp"

namespace kw::store {

Pruning::Pruning(Writer& writer, const Retention& retention)
    : writer_(writer), db_(writer.db()), start_(writer.first_held()), end_(end_for(retention)) {
  db_.run_script("DROP TABLE IF EXISTS keeping; CREATE TEMP TABLE keeping (row INTEGER PRIMARY KEY, exact, event)");
}

Seq Pruning::end_for(const Retention& retention) {
  const auto number = [&](std::string_view sql) { return db_.query(sql).first_integer().value_or(0); };
  const int64_t used = (number("PRAGMA page_count") - number("PRAGMA freelist_count")) * number("PRAGMA page_size");
  // Rows and indexes shrink in step with the blocks, so the share of the file to free is the share of blocks to drop.
  const double excess = 1 - static_cast<double>(retention.max_bytes.value_or(used)) / static_cast<double>(used);
  double bytes_to_drop =
      excess > 0 ? excess * static_cast<double>(number("SELECT sum(length(data)) FROM block_data")) : 0;

  Seq end = start_;
  Query blocks = db_.query(
      "SELECT first_seq + events, last_time, length(data) FROM block_data JOIN blocks USING (first_seq)"
      " WHERE chain IS NOT NULL ORDER BY first_seq");
  while (blocks.step() && (bytes_to_drop > 0 || blocks.integer(1) < retention.before.value_or(earliest_time))) {
    end = blocks.integer(0);
    bytes_to_drop -= static_cast<double>(blocks.integer(2));
  }
  return end;
}

std::vector<ObjectId> Pruning::objects() {
  return db_
      .query("SELECT object FROM requests WHERE id >= ? AND id < ? GROUP BY +object ORDER BY max(id)", row_id(start_),
             row_id(end_))
      .integers();
}

std::vector<RowId> Pruning::rows_still_needed(ObjectId object) {
  return db_
      .query("SELECT DISTINCT previous FROM requests WHERE object = ?1 AND id >= ?2 AND previous BETWEEN 1 AND ?2 - 1",
             object, row_id(end_))
      .integers();
}

void Pruning::keep(RowId row, const Value& state, bool exact) {
  const Value event =
      Value::map({{"verb", name_of(Verb::baseline)}, {exact ? "responseObject" : "requestObject", state}});
  db_.run("REPLACE INTO keeping VALUES (?, ?, ?)", row, exact, Blob{compress(to_json(event))});
}

void Pruning::finish() {
  const RowId start = row_id(start_), end = row_id(end_);
  const Time cutoff =
      db_.query("SELECT max(last_time) FROM blocks WHERE first_seq < ?", end_).first_integer().value_or(0);

  // States that an earlier pruning kept stay, unless this one went over their object again.
  db_.run(
      "DELETE FROM requests WHERE id < ?2 AND id NOT IN (SELECT row FROM keeping)"
      " AND object IN (SELECT object FROM requests WHERE id >= ?1 AND id < ?2)",
      start, end);
  db_.run("DELETE FROM kept_states WHERE row NOT IN (SELECT id FROM requests WHERE id < ?)", end);
  db_.run("REPLACE INTO kept_states SELECT row, event FROM keeping");
  db_.run(
      "UPDATE requests SET kind = ?, verb = ?, subresource = '', code = 200, outcome = ?, previous = 0, gap = 0,"
      " shown = iif(exact, ?, ?) FROM keeping WHERE id = row",
      RowKind::baseline, Verb::update, Outcome::applied, Shown::object, Shown::request);
  db_.run("DELETE FROM keeping");

  db_.run("DELETE FROM lookups WHERE row < ?", end);
  db_.run("DELETE FROM unevaluated WHERE row < ?", end);
  // One mark for each key is enough for "first seen".
  db_.run("DELETE FROM marks WHERE row < ? AND time < (SELECT max(time) FROM marks AS same WHERE same.key = marks.key)",
          end);
  // Tokens stay: the log seldom shows when one expires.
  db_.run("DELETE FROM accesses WHERE kind = ? AND opened < ?", Access::Kind::shell, cutoff - one_day);
  db_.run("DELETE FROM block_data WHERE first_seq < ?", end_);
  db_.run("INSERT INTO prunings VALUES (?, ?, ?)", now(), end_ - 1, events());
  append_to_logbook(db_, "prune", Value::map({{"events", events()}, {"throughEvent", end_ - 1}}));
  writer_.drop_unused_names();
  db_.run_script("PRAGMA incremental_vacuum");
  writer_.reload_archive();
}

}  // namespace kw::store
