#pragma once

#include <string>
#include <vector>

#include "core/row.hpp"
#include "store/chain.hpp"
#include "store/sql.hpp"

namespace kw::store {

// Up to `limit` entries with numbers above `after`, in order.
std::vector<JournalEntry> journal_after(Connection& db, int64_t after, int64_t limit);

struct JournalCounts {
  int64_t raised = 0;  // and still standing
  int64_t withdrawn = 0;
};

JournalCounts count_journal_after(Connection& db, int64_t after);

// Every entry about one violation, in order.
std::vector<JournalEntry> journal_of(Connection& db, const std::string& violation);

// Keeps the standing violations equal to the verdicts, by appending raisings and withdrawals.
class Journal {
 public:
  explicit Journal(Connection& db);

  // Makes these records the violations of one row.
  void settle(RowId row, Time time, const std::vector<Value>& violations);

  // In between, `settle` only takes notes. At the end the journal gets the net difference for all rows from `first`
  // on, so verdicts that reanalysis merely repeats leave no trace and send no alert.
  void begin_staging();
  void end_staging(RowId first);

  int64_t last_number() const { return last_number_; }

 private:
  void append(JournalEntry entry);

  Connection& db_;
  int64_t last_number_ = 0;
  std::string chain_;
  bool staging_ = false;
};

}  // namespace kw::store
