#pragma once

#include <optional>
#include <string>

#include "analyzers/history/write.hpp"
#include "core/value.hpp"

namespace kw::analyzers {

// What is known of an object at some point.
struct State {
  std::optional<Value> object;  // as last seen; empty if it never was
  bool exact = false;           // as a response showed it, not worked out from a request
  bool stale = false;           // a write without bodies has changed it since
  bool gone = false;
};

struct Attribution {
  // The object just before the write: the last known state, plus the changes that the write cannot account for.
  Value before;
  // Why those changes are someone else's; "" if there is no sign of a missed write.
  std::string gap;
};

// Separates a write's own changes from those of writes that the log missed. `last.object` is set, and `after` is the
// object in the write's response.
Attribution attribute(const State& last, const Value& after, const Write& write);

}  // namespace kw::analyzers
