#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "store/sql.hpp"

// Where each hash chain ends. Writers go on from here and not from a table's last row, so a removed end stays missing.
namespace kw::store {

constexpr std::string_view blocks_chain = "blocks";
constexpr std::string_view journal_chain = "journal";
constexpr std::string_view logbook_chain = "logbook";
// No chain: only the number of the last event, sealed or not.
constexpr std::string_view tail_end = "tail";

struct Head {
  int64_t length = 0;  // the number of the last entry, or of the last sealed event
  std::string link;

  bool operator==(const Head& other) const = default;
};

inline Head read_head(Connection& db, std::string_view chain) {
  Query head = db.query("SELECT length, link FROM heads WHERE chain = ?", chain);
  return head.step() ? Head{head.integer(0), head.string(1)} : Head{};
}

// Also past every row of the chain's table, so that a head that was set back cannot stop all writing.
inline int64_t next_number(Connection& db, std::string_view chain, const Head& head) {
  return std::max(head.length, db.query(fmt::format("SELECT max(number) FROM {}", chain)).first_integer().value_or(0)) +
         1;
}

inline void write_head(Connection& db, std::string_view chain, const Head& head) {
  db.run("REPLACE INTO heads VALUES (?, ?, ?)", chain, head.length, Blob{head.link});
}

}  // namespace kw::store
