#pragma once

#include <string_view>

#include "analyzers/history/history.hpp"
#include "core/index.hpp"

namespace kw::analyzers {

// {"binding": "RoleBinding/NAME", "role": "ClusterRole/NAME", "subject"} from the RBAC authorizer's reason, with the
// "namespace" of a RoleBinding. Null for any other reason.
Value parse_grant(std::string_view reason);

// The same, for an audit event.
Value granted_by(const Value& event);

// The record of an edit, or of another request, as the CLI and API give it. A `gap` member, {"reason", "changes",
// "actor": null}, holds what writes that the log missed had changed before it.
Value edit_record(History& history, const Row& row);
Value edit_record(History& history, const Row& row, const Revision& revision);

// `record`, whose changes are those of writes that the log missed before it, with nobody named for them.
Value without_actor(const Value& record, std::string_view gap_reason);

}  // namespace kw::analyzers
