#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/time.hpp"
#include "core/value.hpp"
#include "store/sql.hpp"

// What was done to this database and with it: triage, API requests, prunings, starts and stops. Append-only and
// hash-chained. Reanalysis and pruning leave it alone.
namespace kw::store {

struct LogbookEntry {
  int64_t number = 0;  // from 1, without holes
  Time time = 0;
  std::string kind;
  std::string subject;  // the violation, for triage
  std::string record;   // JSON
};

std::string logbook_link(std::string_view previous, const LogbookEntry& entry);

// Within the writer's transaction.
void append_to_logbook(Connection& db, std::string_view kind, const Value& record, std::string_view subject = "");

struct LogbookQuery {
  std::string kind;  // each of these two only if it is not empty
  std::string subject;
  Time since = earliest_time;
  Time until = latest_time;
  int64_t before = INT64_MAX;  // a number
};

// Newest first, until `visit` returns false.
void for_each_logbook_entry(Connection& db, const LogbookQuery& query,
                            const std::function<bool(const LogbookEntry&)>& visit);

}  // namespace kw::store
