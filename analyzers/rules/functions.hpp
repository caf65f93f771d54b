#pragma once

#include "analyzers/cel/program.hpp"

namespace kw::rules {

// The functions that rules have beyond Kubernetes' CEL. They must be evaluated in a Scope.
void add_rule_functions(cel::Environment& environment);

// Whether any of these glob patterns matches.
bool matches_any(std::string_view text, const Value& patterns);

}  // namespace kw::rules
