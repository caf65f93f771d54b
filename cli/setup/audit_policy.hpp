#pragma once

#include "analyzers/rules/rule_set.hpp"
#include "core/value.hpp"

namespace kw::cli {

// An audit.k8s.io/v1 Policy that logs every request, with the bodies that the enabled rules need and never with
// those of Secrets or tokens.
Value audit_policy_for(const rules::RuleSet& rules);

}  // namespace kw::cli
