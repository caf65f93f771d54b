#include "store/triage.hpp"

#include "core/json.hpp"

namespace kw::store {

bool is_standing(Connection& db, std::string_view violation) {
  return db.query("SELECT 1 FROM standing WHERE violation = ?", violation).step();
}

Value triage_of(Connection& db, std::string_view violation) {
  Query latest =
      db.query("SELECT time, record FROM logbook WHERE subject = ? AND kind = ? ORDER BY number DESC LIMIT 1",
               violation, triage_kind);
  if (!latest.step()) return Value::map({{"state", "open"}});
  const Value decision = parse_json(latest.text(1)).with("time", format_time(latest.integer(0)));
  const bool expired = parse_time(decision["expires"].as_string()).value_or(latest_time) <= now();
  return expired ? decision.with("state", "open").with("expired", true) : decision;
}

}  // namespace kw::store
