#include "store/writer.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "store/schema.hpp"

namespace kw::store {
namespace {

constexpr size_t max_unflushed_callers = 50'000;

Query& bind_or_null(Query& query, std::string_view text) {
  return text.empty() ? query.bind(std::nullopt) : query.bind(text);
}

// OR FAIL spares SQLite a journal for undoing the statement; any failure rolls the whole transaction back.
std::string insert_rows_sql(size_t count) {
  std::string sql = "INSERT OR FAIL INTO requests VALUES ";
  for (size_t i = 0; i < count; ++i) sql.append(i > 0 ? "," : "").append("(?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)");
  return sql;
}

}  // namespace

Writer::Writer(const std::string& path, const WriteLock& /*lock*/) : Reader(path, Connection::Mode::write) {
  create_or_require_format(db());
  // FULL syncs the log at each commit. Debian's default of zeroing freed pages would slow sealing and pruning.
  db().run_script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF; PRAGMA cache_size = -16384;"
      "PRAGMA wal_autocheckpoint = 512; PRAGMA journal_size_limit = 67108864;");
  archive_writer_.emplace(db(), archive());
  journal_.emplace(db());
  last_recorded_ = db().query("SELECT max(id) FROM requests").first_integer().value_or(0);
  latest_lookup_ = db().query("SELECT max(time) FROM requests").first_integer().value_or(earliest_time);
}

void Writer::begin() {
  if (!db().in_transaction()) db().run("BEGIN IMMEDIATE");
}

void Writer::commit() {
  if (!db().in_transaction()) return;
  flush_caller_counts();
  db().run("COMMIT");
}

void Writer::add_notes(const Delivery& delivery) {
  for (const Quarantined& item : delivery.quarantined) {
    Query insert = db().query("INSERT OR IGNORE INTO quarantine VALUES (?, ?, ?, ?, ?, ?)", now(), item.source,
                              item.place, item.cause, static_cast<int64_t>(item.length));
    bind_or_null(insert, item.text.value_or("")).step();
  }
  for (const SourceGap& gap : delivery.gaps) {
    db().run("INSERT INTO source_gaps VALUES (?, ?, ?)", now(), gap.source, gap.description);
  }
  for (const SourcePosition& position : delivery.positions) {
    db().run("REPLACE INTO positions VALUES (?, ?, ?)", position.source, position.position, now());
  }
}

void Writer::count_activity(std::span<const Event> events) {
  std::map<std::pair<Time, std::string_view>, int64_t> counts;
  for (auto run = events.begin(); run != events.end();) {
    const std::pair<Time, std::string_view> place(run->time - run->time % one_minute, run->caller->cluster);
    const auto end = std::find_if(run + 1, events.end(), [&](const Event& event) {
      return event.time < place.first || event.time >= place.first + one_minute ||
             event.caller->cluster != place.second;
    });
    counts[place] += end - std::exchange(run, end);
  }
  for (const auto& [place, count] : counts) {
    db().run("INSERT INTO activity VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET events = events + excluded.events",
             place.first, place.second, count);
  }
}

void Writer::keep_at_hand(Seq first_seq, std::shared_ptr<const EventBatch> batch) {
  size_t cost = 0;
  for (const Event& event : batch->events) cost += event.text.size() + sizeof event;
  at_hand_.push_back({first_seq, std::move(batch), std::max(cost, min_batch_cost)});
  at_hand_cost_ += at_hand_.back().cost;
  for (; at_hand_cost_ > bytes_at_hand && at_hand_.size() > 1; at_hand_.pop_front()) {
    at_hand_cost_ -= at_hand_.front().cost;
  }
}

std::string Writer::event_text(RowId id) {
  for (const AtHand& recent : at_hand_) {
    const auto index = static_cast<size_t>(seq_of(id) - recent.first_seq);
    if (index < recent.batch->events.size()) return std::string(recent.batch->events[index].text);
  }
  return Reader::event_text(id);
}

void Writer::reload_archive() {
  at_hand_.clear();
  at_hand_cost_ = 0;
  archive().forget();
  archive_writer_.emplace(db(), archive());
}

Seq Writer::first_held() {
  return db()
      .query("SELECT coalesce((SELECT min(first_seq) FROM block_data), (SELECT max(first_seq + events) FROM blocks))")
      .first_integer()
      .value_or(1);
}

// Accesses, grants and marks of pruned events stay: those events cannot give them again.
void Writer::begin_reanalysis() {
  flush_caller_counts();
  const RowId first = row_id(first_held());
  db().run("DELETE FROM requests WHERE id >= ?", first);
  for (const char* table : {"lookups", "marks", "unevaluated"}) {
    db().run(fmt::format("DELETE FROM {} WHERE row >= ?", table), first);
  }
  db().run("UPDATE callers SET first_time = NULL, last_time = NULL, events = 0");
  latest_lookup_ = earliest_time;
  last_recorded_ = first;
  journal_->begin_staging();
}

void Writer::end_reanalysis() {
  journal_->end_staging(row_id(first_held()));
  drop_unused_names();
}

// Callers and actors are cached by id, so the highest ids stay: SQLite would hand them out again.
void Writer::drop_unused_names() {
  flush_caller_counts();
  db().run("DELETE FROM objects WHERE NOT EXISTS (SELECT 1 FROM requests WHERE object = objects.id)");
  db().run("DELETE FROM actors WHERE id NOT IN (SELECT actor FROM requests) AND id < (SELECT max(id) FROM actors)");
  db().run(
      "DELETE FROM callers WHERE id < (SELECT max(id) FROM callers)"
      " AND id NOT IN (SELECT caller FROM actors UNION SELECT caller FROM accesses)"
      " AND (events = 0 OR last_time < (SELECT min(first_time) FROM blocks WHERE first_seq >= ?))",
      first_held());
}

Ledger::Added Writer::add_object(const ObjectKey& key) {
  if (db().run("INSERT OR IGNORE INTO objects VALUES (NULL, ?, ?, ?, ?, ?)", key.cluster, key.group, key.resource,
               key.ns, key.name) == 1) {
    return {db().last_row_id(), true};
  }
  Query known = db().query(
      "SELECT id FROM objects WHERE cluster = ? AND api_group = ? AND resource = ? AND namespace = ? AND name = ?",
      key.cluster, key.group, key.resource, key.ns, key.name);
  return {known.first_integer().value_or(0), false};
}

CallerId Writer::add_caller(const Caller& caller) {
  if (const auto known = find_caller(caller)) return *known;
  Query insert = db().query("INSERT INTO callers (hash, cluster, username, key, token, pod) VALUES (?, ?, ?, ?, ?, ?)",
                            caller_hash(caller), caller.cluster, caller.username(), caller.key);
  bind_or_null(insert, access_target(caller, Access::Kind::token));
  bind_or_null(insert, access_target(caller, Access::Kind::shell)).step();
  return db().last_row_id();
}

ActorId Writer::add_actor(const Actor& actor) {
  const std::string record = to_json(actor.record);
  const auto known = db().query("SELECT id FROM actors WHERE caller = ? AND origin = ? AND record = ?", actor.caller,
                                actor.origin, record)
                         .first_integer();
  if (known) return *known;
  Query insert = db().query("INSERT INTO actors (caller, origin, record, name, acted_as) VALUES (?, ?, ?, ?, ?)",
                            actor.caller, actor.origin, record, actor.record["name"].as_string());
  bind_or_null(insert, actor.record["as"].as_string()).step();
  return db().last_row_id();
}

void Writer::count_events(const CallerSpan& span, int64_t events) {
  CallerCount& count = caller_counts_[span.id];
  count = {std::min(count.first, span.first), std::max(count.last, span.last), count.events + events};
  if (caller_counts_.size() > max_unflushed_callers) flush_caller_counts();
}

void Writer::flush_caller_counts() {
  for (const auto& [id, count] : caller_counts_) {
    db().run(
        "UPDATE callers SET first_time = min(coalesce(first_time, ?1), ?1), last_time = max(coalesce(last_time, ?2), "
        "?2),"
        " events = events + ?3 WHERE id = ?4",
        count.first, count.last, count.events, id);
  }
  caller_counts_.clear();
}

// Several rows to a statement, which then opens its table and indexes only once for them.
void Writer::add_rows(std::span<const Row> rows) {
  constexpr size_t several = 16;
  static const std::string insert_one = insert_rows_sql(1), insert_several = insert_rows_sql(several);
  while (!rows.empty()) {
    const size_t count = rows.size() >= several ? several : 1;
    Query insert = db().query(count == 1 ? insert_one : insert_several);
    for (const Row& row : rows.first(count)) {
      insert.bind_each(row.id, row.time, row.tie, row.kind, row.object, row.actor, row.origin, row.verb,
                       Borrowed{row.api_version}, Borrowed{row.subresource}, row.code, row.outcome, row.effect, row.uid,
                       row.version, row.base_version, row.generation, row.previous, row.gap, row.shown);
    }
    insert.step();
    rows = rows.subspan(count);
  }
}

void Writer::update_row(const Row& row) {
  db().run("UPDATE requests SET actor = ?, origin = ?, outcome = ?, previous = ?, gap = ? WHERE id = ?", row.actor,
           row.origin, row.outcome, row.previous, row.gap, row.id);
}

bool Writer::add_access(const Access& access) {
  return db().run(
             "INSERT INTO accesses VALUES (?, ?, ?, ?, ?, ?, ?)"
             " ON CONFLICT DO UPDATE SET closed = excluded.closed WHERE excluded.closed < closed",
             access.target, access.kind, access.cluster, access.opened, access.audit_id, access.caller,
             access.closed) == 1;
}

bool Writer::add_grant(const std::string& cluster, std::string_view username, std::string_view reason, Time time) {
  return db().run(
             "INSERT INTO grants VALUES (?, ?, ?, ?)"
             " ON CONFLICT DO UPDATE SET first_time = excluded.first_time WHERE excluded.first_time < first_time",
             username, cluster, reason, time) == 1;
}

std::vector<int64_t> Writer::record(const Row& row, const Judgement& judgement) {
  std::vector<int64_t> old_marks;
  if (row.id <= last_recorded_) old_marks = erase_judgement(row.id);
  if (row.id <= last_recorded_ || !judgement.violations.empty())
    journal_->settle(row.id, row.time, judgement.violations);
  last_recorded_ = std::max(last_recorded_, row.id);

  for (const UnevaluatedRule& skipped : judgement.unevaluated) {
    db().run("INSERT OR IGNORE INTO unevaluated VALUES (?, ?, ?, ?)", row.id, skipped.rule, skipped.error,
             skipped.reason);
  }
  for (const Lookup& lookup : judgement.lookups) {
    db().run("INSERT INTO lookups VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET since = min(since, excluded.since)",
             lookup.key, row.time, row.id, lookup.since);
    latest_lookup_ = std::max(latest_lookup_, row.time);
  }
  for (const int64_t key : judgement.marks) {
    db().run("INSERT INTO marks VALUES (?, ?, ?, ?)", key, row.time, row.tie, row.id);
  }
  return old_marks;
}

std::vector<int64_t> Writer::erase_judgement(RowId row) {
  std::vector<int64_t> marks = db().query("SELECT key FROM marks WHERE row = ? ORDER BY key", row).integers();
  db().run("DELETE FROM marks WHERE row = ?", row);
  db().run("DELETE FROM lookups WHERE row = ?", row);
  db().run("DELETE FROM unevaluated WHERE row = ?", row);
  return marks;
}

std::vector<RowId> Writer::rows_that_looked_up(int64_t key, Time event_time) {
  if (event_time > latest_lookup_) return {};
  return db()
      .query("SELECT row FROM lookups WHERE key = ?1 AND time >= ?2 AND since <= ?2", key, event_time)
      .integers();
}

std::vector<Row> Writer::attempts(ObjectId object, Time since, Time until) {
  static const std::string sql = fmt::format(
      "SELECT {} FROM requests WHERE object = ? AND time BETWEEN ? AND ? AND kind = 0 AND effect = 0", row_columns);
  return db().query(sql, object, since, until).collect(read_row);
}

Time Writer::latest_row_time(ObjectId object) {
  return db().query("SELECT max(time) FROM requests WHERE object = ?", object).first_integer().value_or(earliest_time);
}

std::vector<CallerSpan> Writer::callers_using(const Access& access) {
  flush_caller_counts();
  return db()
      .query(fmt::format("SELECT id, first_time, last_time FROM callers WHERE {} = ? AND cluster = ? AND events > 0",
                         access.kind == Access::Kind::token ? "token" : "pod"),
             access.target, access.cluster)
      .collect([](const Query& row) { return CallerSpan{row.integer(0), row.integer(1), row.integer(2)}; });
}

std::vector<Access> Writer::accesses_by(CallerId caller) {
  static const std::string sql = fmt::format("SELECT {} FROM accesses WHERE caller = ?", access_columns);
  return db().query(sql, caller).collect(read_access);
}

std::vector<Row> Writer::rows_of(const CallerSpan& span) {
  static const std::string sql = fmt::format(
      "SELECT {} FROM requests WHERE time BETWEEN ? AND ? AND actor IN (SELECT id FROM actors WHERE caller = ?)",
      row_columns);
  return db().query(sql, span.first, span.last, span.id).collect(read_row);
}

void Writer::for_each_event(const CallerSpan& span, const std::function<void(Seq, const Event&)>& visit) {
  const std::string key = caller(span.id)->key;
  const BlockQuery query{.since = span.first, .until = span.last, .terms = {{term(Facet::caller, key)}}};
  archive().for_each_block(query, [&](const BlockInfo& info) {
    const auto block = parse_block(*archive().block_of(info.first_seq));
    for (Seq seq = block->first_seq; const Event& event : block->batch.events) {
      if (event.time >= span.first && event.time <= span.last && event.caller->key == key) visit(seq, event);
      ++seq;
    }
    return true;
  });
}

}  // namespace kw::store
