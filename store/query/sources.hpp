#pragma once

#include <string>
#include <vector>

#include "core/delivery.hpp"
#include "store/query/filter.hpp"
#include "store/sql.hpp"

// How much has arrived, from where, and what was lost on the way.
namespace kw::store {

// `first` is later than `last` where there is nothing.
struct Span {
  Time first = latest_time;
  Time last = earliest_time;

  bool empty() const { return first > last; }
  void extend(Time from, Time to) { *this = {std::min(first, from), std::max(last, to)}; }
};

// Of all events ever stored, and of those that pruning has left.
Span stored_span(Connection& db);
Span held_span(Connection& db);

struct ClusterActivity {
  std::string cluster;
  int64_t events = 0;
  Span minutes;
  int64_t active_minutes = 0;
};

// In the filter's clusters, and in the whole minutes that its times touch.
std::vector<ClusterActivity> cluster_activity(Connection& db, const Filter& filter);

struct SourceTrouble {
  std::string source;
  Time noticed = 0;  // the latest
  std::string cause;
  int64_t count = 1;
};

std::vector<SourcePosition> source_positions(Connection& db);
// The latest first. Quarantined input is counted by source.
std::vector<SourceTrouble> latest_gaps(Connection& db, int64_t limit);
std::vector<SourceTrouble> latest_quarantined(Connection& db, int64_t limit);

}  // namespace kw::store
