#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/index.hpp"
#include "store/query/filter.hpp"
#include "store/sql.hpp"

// What the database knows to be missing.
namespace kw::store {

struct SourceState {
  std::string name;
  std::optional<Time> delivered;  // when it last did, if it keeps a position
  int64_t quarantined = 0;
  std::string first_quarantined;  // its place and cause
  int64_t gaps = 0;
  std::string first_gap;
};

// What was lost has no event time, so all that was noticed since then counts.
std::vector<SourceState> source_states(Connection& db, Time noticed_since);

std::vector<std::string> known_clusters(Connection& db);

// The blocks that overlap the filter's period.
struct Extent {
  int64_t events = 0;
  Time first = 0;
  Time last = 0;
};
Extent held_extent(Connection& db, const Filter& filter);
Extent pruned_extent(Connection& db, const Filter& filter);

// The edits before which a write is known to be missing.
void for_each_gap(Connection& db, const Filter& filter, const std::function<void(RowId, std::string_view ns)>& visit);

using VisitUnevaluated = std::function<void(RowId, const Place&, const UnevaluatedRule&)>;
// Once for each request and rule.
void for_each_unevaluated(Connection& db, const Filter& filter, const VisitUnevaluated& visit);

}  // namespace kw::store
