#include "store/logbook.hpp"

#include "core/hash.hpp"
#include "core/json.hpp"
#include "store/heads.hpp"

namespace kw::store {

std::string logbook_link(std::string_view previous, const LogbookEntry& entry) {
  return digest(
      {previous, std::to_string(entry.number), std::to_string(entry.time), entry.kind, entry.subject, entry.record});
}

void append_to_logbook(Connection& db, std::string_view kind, const Value& record, std::string_view subject) {
  const Head last = read_head(db, logbook_chain);
  const LogbookEntry entry{next_number(db, logbook_chain, last), now(), std::string(kind), std::string(subject),
                           to_json(record)};
  const Head head{entry.number, logbook_link(last.link, entry)};
  db.run("INSERT INTO logbook VALUES (?, ?, ?, ?, ?, ?)", entry.number, entry.time, kind, subject, Blob{head.link},
         entry.record);
  write_head(db, logbook_chain, head);
}

void for_each_logbook_entry(Connection& db, const LogbookQuery& query,
                            const std::function<bool(const LogbookEntry&)>& visit) {
  std::string sql = "SELECT number, time, kind, subject, record FROM logbook WHERE number < ? AND time BETWEEN ? AND ?";
  List values = {query.before, query.since, query.until};
  for (const auto& [column, value] : {std::pair("kind", query.kind), std::pair("subject", query.subject)}) {
    if (value.empty()) continue;
    sql += fmt::format(" AND {} = ?", column);
    values.emplace_back(value);
  }
  Query rows = db.query(sql + " ORDER BY number DESC");
  rows.bind_all(values);
  while (rows.step() && visit({rows.integer(0), rows.integer(1), rows.string(2), rows.string(3), rows.string(4)})) {
  }
}

}  // namespace kw::store
