#pragma once

#include <optional>

#include "api/query/session.hpp"
#include "store/query/requests.hpp"
#include "store/query/violations.hpp"

// What ties a record to others. Later events can change it, so it is found when asked for and never stored.
namespace kw::api {

// `record`, which is that of `row`, with `reverted` if a later write put back what it changed. Controllers undo their
// own changes all day, so only other writes are followed.
Value with_revert(Session& session, const Row& row, const Value& record);

// The binding that a record's `grantedBy` names, if the log holds it.
std::optional<ObjectId> granting_binding(Session& session, const Value& record);

// {"id", "rule", "severity", "message", "auditID", "time"} of each, and "missed" for one that has no actor.
Value references_to(const std::vector<store::Violation>& violations);
Value unevaluated_records(const std::vector<store::UnevaluatedCount>& counts);

// The violation's record, with its rule's `description` and `advice`, `reverted` and `earlierViolations`.
Value full_violation(Session& session, const store::Violation& violation);

// The edit's record, with `reverted` and its `violations`.
Value full_edit(Session& session, const Row& row, const Value& record);

}  // namespace kw::api
