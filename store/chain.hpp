#pragma once

#include <string>
#include <string_view>

#include "core/hash.hpp"
#include "core/row.hpp"
#include "store/block.hpp"

// The two hash chains: one over sealed blocks, one over the violations journal. The first link follows "".
namespace kw::store {

// Uses only what pruning keeps: the block's counts, times and digest.
inline std::string block_link(std::string_view previous, Seq first_seq, const PackedBlock& block) {
  return digest({previous, std::to_string(first_seq), std::to_string(block.events), std::to_string(block.first_time),
                 std::to_string(block.last_time), std::to_string(block.text_bytes), block.digest});
}

struct JournalEntry {
  int64_t number = 0;  // from 1, without holes
  Time recorded = 0;
  std::string action;  // "raise" or "withdraw"
  std::string violation;
  RowId row = 0;
  Time time = 0;       // of the event
  std::string record;  // JSON; a withdrawal repeats the raising's
};

inline std::string journal_link(std::string_view previous, const JournalEntry& entry) {
  return digest({previous, std::to_string(entry.number), std::to_string(entry.recorded), entry.action, entry.violation,
                 std::to_string(entry.row), std::to_string(entry.time), entry.record});
}

}  // namespace kw::store
