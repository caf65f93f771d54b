#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ingest/options.hpp"

namespace kw::ingest {

// What became of some records.
struct Tally {
  uint64_t events = 0;
  uint64_t quarantined = 0;
  std::string first_quarantined;  // "line 12: cause"
  Skipped skipped;

  void add(const Tally& other);
  // One line that says what `name` holds, given that it holds no events.
  std::string explain_no_events(std::string_view name) const;
};

}  // namespace kw::ingest
