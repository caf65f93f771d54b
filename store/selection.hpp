#pragma once

#include <string>
#include <vector>

#include "core/row.hpp"
#include "store/sql.hpp"

// Picks out what to replay through rules that were not running when it was stored.
namespace kw::store {

// Empty fields take in everything.
struct Selection {
  std::vector<std::string> resources;  // of any group
  std::string cluster;
  std::string ns;
  Time since = earliest_time;
  Time until = latest_time;
};

// In the order of the archive.
std::vector<RowId> select_edits(Connection& db, const Selection& selection);
// The named objects, whenever they were written, in the order in which the archive last has them.
std::vector<ObjectId> select_objects(Connection& db, const Selection& selection);

std::vector<std::string> cluster_names(Connection& db);

}  // namespace kw::store
