#include "store/integrity.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "store/chain.hpp"
#include "store/logbook.hpp"
#include "store/schema.hpp"

namespace kw::store {
namespace {

// Follows one chain. Each link is checked against the one stored before it, so a fault is named where it is.
class Walk {
 public:
  Walk(std::string_view chain, std::string_view units, const std::vector<Heads>& checkpoints, Integrity& result)
      : chain_(chain), units_(units), result_(result) {
    for (const Heads& heads : checkpoints) {
      const auto head = heads.find(chain);
      if (head != heads.end() && head->second.length > 0) awaited_.push_back(head->second);
    }
  }

  const Head& last() const { return last_; }

  // Whether `first` comes straight after the last entry.
  bool follows(int64_t first) {
    if (first > last_.length + 1) result_.add_fault(missing(first - 1));
    return first <= last_.length + 1;
  }

  void pass(Head head) {
    last_ = std::move(head);
    std::erase_if(awaited_, [this](const Head& awaited) {
      if (awaited.length > last_.length) return false;
      if (awaited == last_) return true;
      result_.add_fault(fmt::format("{} 1 to {} are not those that the checkpoint signed: their chain was rewritten",
                                    units_, awaited.length));
      return true;
    });
  }

  void finish(Connection& db) {
    const Head stored = read_head(db, chain_);
    if (stored.length > last_.length) {
      result_.add_fault(missing(stored.length) + " from the end");
    } else if (stored != last_) {
      result_.add_fault(fmt::format("{} do not end where their stored head says", units_));
    }
    for (const Head& awaited : awaited_)
      result_.add_fault(missing(awaited.length) + ", although a checkpoint covers them");
    result_.heads[std::string(chain_)] = last_;
  }

 private:
  std::string missing(int64_t through) const {
    return fmt::format("{} {} to {} are missing", units_, last_.length + 1, through);
  }

  std::string_view chain_, units_;
  Integrity& result_;
  std::vector<Head> awaited_;
  Head last_;
};

// A value of another type reads back the same, yet hides its row from queries.
std::string typed(std::initializer_list<std::string_view> integers, std::initializer_list<std::string_view> texts) {
  std::string condition = "1";
  for (const std::string_view column : integers) condition += fmt::format(" AND typeof({}) = 'integer'", column);
  for (const std::string_view column : texts) condition += fmt::format(" AND typeof({}) = 'text'", column);
  return condition;
}

void check_journal(Connection& db, Walk walk, Integrity& result) {
  Query rows = db.query(fmt::format(
      "SELECT number, recorded, action, violation, row, time, record, chain, {} FROM journal ORDER BY number",
      typed({"recorded", "row", "time"}, {"action", "violation", "record"})));
  while (rows.step()) {
    const JournalEntry entry{rows.integer(0), rows.integer(1), rows.string(2), rows.string(3),
                             rows.integer(4), rows.integer(5), rows.string(6)};
    if (walk.follows(entry.number) && (rows.integer(8) == 0 || journal_link(walk.last().link, entry) != rows.text(7))) {
      result.add_fault(
          fmt::format("violation journal entry {} (violation {}) was altered", entry.number, entry.violation));
    }
    walk.pass({entry.number, rows.string(7)});
  }
  walk.finish(db);
}

// Returns the last event that was pruned.
Seq check_logbook(Connection& db, Walk walk, Integrity& result) {
  Seq pruned = 0;
  Query rows =
      db.query(fmt::format("SELECT number, time, kind, subject, record, chain, {} FROM logbook ORDER BY number",
                           typed({"time"}, {"kind", "subject", "record"})));
  while (rows.step()) {
    const LogbookEntry entry{rows.integer(0), rows.integer(1), rows.string(2), rows.string(3), rows.string(4)};
    if (walk.follows(entry.number) && (rows.integer(6) == 0 || logbook_link(walk.last().link, entry) != rows.text(5))) {
      result.add_fault(fmt::format("logbook entry {} ({}) was altered", entry.number, entry.kind));
    } else if (entry.kind == "prune") {
      pruned = try_parse_json(entry.record).value_or(Value())["throughEvent"].as_int();
    }
    walk.pass({entry.number, rows.string(5)});
  }
  walk.finish(db);
  return pruned;
}

// What is wrong with a block's content, or "".
std::string_view content_fault(Reader& reader, Seq first, bool is_pruned) {
  const PackedBlock block = reader.archive().read_packed(first);
  if (block.digest.empty()) return is_pruned ? "" : "was deleted, and no pruning accounts for it";
  return block_digest(block) == block.digest ? "" : "was altered: its content does not match its hash";
}

void check_blocks(Reader& reader, Walk walk, Seq pruned_through, Integrity& result) {
  Connection& db = reader.db();
  const int64_t sealed_through = read_head(db, blocks_chain).length;
  Query rows = db.query(fmt::format(
      "SELECT first_seq, events, first_time, last_time, text_bytes, digest, chain, {} FROM blocks ORDER BY first_seq",
      typed({"events", "first_time", "last_time", "text_bytes"}, {})));
  Seq end = 0;
  while (rows.step()) {
    db.check_deadline();
    const Seq first = rows.integer(0);
    const PackedBlock header{rows.integer(1), rows.integer(2), rows.integer(3), rows.integer(4), "", "", "",
                             rows.string(5)};
    const Seq last = first + static_cast<int32_t>(header.events) - 1;
    const auto fault = [&](std::string_view what) {
      result.add_fault(fmt::format("block {} (events {} to {}, {} to {}) {}", first, first, last,
                                   format_time(header.first_time), format_time(header.last_time), what));
    };
    if (const auto what = content_fault(reader, first, last <= pruned_through); !what.empty()) fault(what);
    if (rows.is_null(6) && first > sealed_through) {
      if (first != std::max(end, sealed_through) + 1) fault("does not follow the one before it: events are missing");
      result.unsealed_events += header.events;
    } else {
      if (walk.follows(first) &&
          (rows.integer(7) == 0 || block_link(walk.last().link, first, header) != rows.text(6))) {
        fault("does not fit the hash chain: it was altered or moved");
      }
      walk.pass({last, rows.string(6)});
      if (last <= pruned_through) {
        result.pruned_events += header.events;
        result.pruned_until = std::max(result.pruned_until, header.last_time);
      } else {
        ++result.blocks;
        result.events += header.events;
      }
    }
    end = last;
  }
  walk.finish(db);
  end = std::max(end, sealed_through);
  if (const Seq stored = read_head(db, tail_end).length; stored > end) {
    result.add_fault(fmt::format("unsealed events {} to {} are missing from the end", end + 1, stored));
  }
}

// Ways to hide or replace an entry without touching it.
void check_access_paths(Connection& db, Seq pruned_through, Integrity& result) {
  for (const std::string_view table : {"blocks", "journal", "logbook"}) {
    const std::string verdict = db.query(fmt::format("PRAGMA integrity_check({})", table)).first_string().value_or("");
    if (verdict != "ok") result.add_fault(fmt::format("the table {} or an index of it is damaged: {}", table, verdict));
  }
  for (const RowId row :
       db.query("SELECT row FROM kept_states WHERE row >= ?", row_id(pruned_through + 1)).integers()) {
    result.add_fault(
        fmt::format("event {} is overlaid by a row of kept_states, though it was not pruned", seq_of(row)));
  }
  for (const std::string_view chain : {blocks_chain, tail_end, journal_chain, logbook_chain}) {
    if (db.query("SELECT 1 FROM heads WHERE chain = ?", chain).step()) continue;
    result.add_fault(fmt::format("the stored head '{}' was deleted", chain));
  }
}

}  // namespace

Integrity check_integrity(Reader& reader, const std::vector<Heads>& checkpoints) {
  Integrity result;
  Connection& db = reader.db();
  try {
    for (std::string& difference : schema_differences(db)) result.add_fault(std::move(difference));
    const Seq pruned = check_logbook(db, {logbook_chain, "logbook entries", checkpoints, result}, result);
    check_blocks(reader, {blocks_chain, "archived events", checkpoints, result}, pruned, result);
    check_journal(db, {journal_chain, "violation journal entries", checkpoints, result}, result);
    check_access_paths(db, pruned, result);
  } catch (const TimedOut&) {
    throw;
  } catch (const Error& error) {
    result.add_fault(fmt::format("the rest could not be read: {}", error.what()));
  }
  return result;
}

}  // namespace kw::store
