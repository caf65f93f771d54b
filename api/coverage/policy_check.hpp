#pragma once

#include "analyzers/rules/rule_set.hpp"
#include "api/coverage/policy.hpp"

namespace kw::api {

// Which rules the policy would blind and which secrets it would log: {"findings", "policy", "rules"}.
Value check_policy(const Policy& policy, const rules::RuleSet& rules);

}  // namespace kw::api
