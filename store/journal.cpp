#include "store/journal.hpp"

#include <map>

#include "core/json.hpp"
#include "store/heads.hpp"

namespace kw::store {
namespace {

constexpr std::string_view entry_columns = "number, recorded, action, violation, row, time, record";

JournalEntry read_entry(const Query& query) {
  return {query.integer(0), query.integer(1), query.string(2), query.string(3),
          query.integer(4), query.integer(5), query.string(6)};
}

}  // namespace

std::vector<JournalEntry> journal_after(Connection& db, int64_t after, int64_t limit) {
  return db
      .query(fmt::format("SELECT {} FROM journal WHERE number > ? ORDER BY number LIMIT ?", entry_columns), after,
             limit)
      .collect(read_entry);
}

JournalCounts count_journal_after(Connection& db, int64_t after) {
  const auto count = [&](std::string_view sql) { return db.query(sql, after).first_integer().value_or(0); };
  return {count("SELECT count(*) FROM standing WHERE number > ?"),
          count("SELECT count(*) FROM journal WHERE number > ? AND action = 'withdraw'")};
}

std::vector<JournalEntry> journal_of(Connection& db, const std::string& violation) {
  static const std::string sql =
      fmt::format("SELECT {} FROM journal WHERE violation = ? ORDER BY number", entry_columns);
  return db.query(sql, violation).collect(read_entry);
}

Journal::Journal(Connection& db) : db_(db) {
  const Head head = read_head(db_, journal_chain);
  last_number_ = next_number(db_, journal_chain, head) - 1;
  chain_ = head.link;
}

void Journal::append(JournalEntry entry) {
  entry.number = ++last_number_;
  entry.recorded = now();
  chain_ = journal_link(chain_, entry);
  db_.run("INSERT INTO journal VALUES (?, ?, ?, ?, ?, ?, ?, ?)", entry.number, entry.recorded, entry.action,
          entry.violation, entry.row, entry.time, Blob{chain_}, entry.record);
  write_head(db_, journal_chain, {last_number_, chain_});
}

void Journal::settle(RowId row, Time time, const std::vector<Value>& violations) {
  if (staging_) {
    db_.run("DELETE FROM staged WHERE row = ?", row);
    if (violations.empty()) return;
    db_.run("INSERT INTO staged VALUES (?, ?, ?)", row, time, to_json(Value::list(violations)));
    return;
  }
  std::map<std::string, std::string> wanted;
  for (const Value& violation : violations) wanted[to_text(violation["id"])] = to_json(violation);

  static const std::string sql = fmt::format("SELECT {} FROM standing WHERE row = ?", entry_columns);
  for (JournalEntry& entry : db_.query(sql, row).collect(read_entry)) {
    const auto match = wanted.find(entry.violation);
    if (match == wanted.end()) {
      entry.action = "withdraw";
      append(std::move(entry));
    } else if (match->second == entry.record) {
      wanted.erase(match);
    }
  }
  for (auto& [id, record] : wanted) {
    append({.action = "raise", .violation = id, .row = row, .time = time, .record = std::move(record)});
  }
}

void Journal::begin_staging() {
  db_.run("CREATE TEMP TABLE staged (row INTEGER PRIMARY KEY, time INTEGER, violations TEXT)");
  staging_ = true;
}

void Journal::end_staging(RowId first) {
  staging_ = false;
  db_.run("INSERT OR IGNORE INTO staged SELECT row, time, '[]' FROM standing WHERE row >= ?", first);
  for (Query staged = db_.query("SELECT row, time, violations FROM staged ORDER BY row"); staged.step();) {
    settle(staged.integer(0), staged.integer(1), parse_json(staged.text(2)).items());
  }
  db_.run("DROP TABLE staged");
}

}  // namespace kw::store
