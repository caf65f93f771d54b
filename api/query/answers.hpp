#pragma once

#include "api/query/queries.hpp"
#include "api/query/session.hpp"

// The functions behind all_queries().
namespace kw::api {

Value list_violations(Session& session, const Parameters& parameters, const Emit& emit);
Value list_edits(Session& session, const Parameters& parameters, const Emit& emit);
Value list_events(Session& session, const Parameters& parameters, const Emit& emit);
Value list_actors(Session& session, const Parameters& parameters, const Emit& emit);
Value list_objects(Session& session, const Parameters& parameters, const Emit& emit);
Value list_history(Session& session, const Parameters& parameters, const Emit& emit);
Value list_blame(Session& session, const Parameters& parameters, const Emit& emit);
Value list_explanations(Session& session, const Parameters& parameters, const Emit& emit);

Value get_violation(Session& session, const Parameters& parameters);
Value get_actor(Session& session, const Parameters& parameters);
Value get_state(Session& session, const Parameters& parameters);
Value get_overview(Session& session, const Parameters& parameters);

}  // namespace kw::api
