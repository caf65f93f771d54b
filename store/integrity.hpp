#pragma once

#include <map>
#include <string>
#include <vector>

#include "store/heads.hpp"
#include "store/reader.hpp"

// Checks a database against its hash chains. docs/evidence.md says what that proves.
namespace kw::store {

using Heads = std::map<std::string, Head, std::less<>>;  // by chain

struct Integrity {
  static constexpr size_t max_listed_faults = 50;

  std::vector<std::string> faults;  // each says where
  int64_t fault_count = 0;
  Heads heads;  // as found in the tables

  int64_t blocks = 0;  // sealed and still held
  int64_t events = 0;  // in those
  int64_t unsealed_events = 0;
  int64_t pruned_events = 0;
  Time pruned_until = earliest_time;  // the time of the latest pruned event

  void add_fault(std::string fault) {
    if (static_cast<size_t>(++fault_count) <= max_listed_faults) faults.push_back(std::move(fault));
  }
};

// Each of `checkpoints` holds heads that the chains once had, and must still pass through.
Integrity check_integrity(Reader& reader, const std::vector<Heads>& checkpoints = {});

}  // namespace kw::store
