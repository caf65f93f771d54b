#pragma once

#include <string_view>

#include "core/value.hpp"
#include "store/sql.hpp"

// Decisions on violations. They are logbook entries under the violation's id, so they outlast reanalysis.
namespace kw::store {

constexpr std::string_view triage_kind = "triage";

// Whether a violation with this id stands.
bool is_standing(Connection& db, std::string_view violation);

// The latest decision, {"state", "who", "why", "time", "expires"}, or {"state": "open"} if there is none.
// Past its expiry a decision has the state "open" and "expired": true.
Value triage_of(Connection& db, std::string_view violation);

}  // namespace kw::store
