#pragma once

#include <string>
#include <vector>

#include "api/query/queries.hpp"
#include "api/query/session.hpp"

namespace kw::api {

// One person's decision on some violations.
struct Decision {
  // From the body of POST /api/v1/triage. Throws StatusError, also if one of the violations does not stand.
  Decision(const Value& request, store::Connection& db);

  // Within the writer's transaction. Returns {"items": [{"id", "triage"}]}.
  Value record(store::Connection& db) const;

  std::vector<std::string> violations;
  Value triage;
};

// Returns `name`, or throws Error listing the choices.
std::string parse_triage_state(const std::string& name);

Value list_logbook(Session& session, const Parameters& parameters, const Emit& emit);

}  // namespace kw::api
