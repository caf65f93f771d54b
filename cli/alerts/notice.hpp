#pragma once

#include <vector>

#include "cli/alerts/receiver.hpp"
#include "store/chain.hpp"

// Which journal entries a receiver hears of. It follows from the journal alone, so a restart changes nothing.
namespace kw::alerts {

struct Notice {
  int64_t number = 0;  // of the journal entry
  Time due = 0;
  bool held = false;  // it waits for a missing event
  bool resolved = false;
  Value violation;
};

// `history` is every entry of one violation, in order. A raising that was overturned while it was held gives no notice,
// and neither does its withdrawal. A raising that replaces another gives one if the actor or the severity changed.
std::vector<Notice> notices_of(const std::vector<store::JournalEntry>& history, const Receiver& receiver);

// Alerts before resolutions, each by cluster and rule, in messages of a bounded size.
std::vector<Group> group(const std::vector<Notice>& notices);

}  // namespace kw::alerts
