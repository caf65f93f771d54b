#pragma once

#include "analyzers/rules/rule_set.hpp"
#include "core/value.hpp"

namespace kw::api {

// An audit.k8s.io/v1 Policy that logs every request, with the bodies that the enabled rules need and never with
// those of Secrets or tokens.
Value audit_policy_for(const rules::RuleSet& rules);

// The entries that, put first in a policy, log the bodies of these requests and keep those of Secrets and tokens out.
List policy_entries_for(const std::vector<rules::Match>& matches);

}  // namespace kw::api
