#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzers/admission/portable_cel.hpp"
#include "analyzers/rules/rule.hpp"

namespace kw::admission {

struct Exported {
  Value policy;
  Value binding;
  std::vector<std::string> notes;  // where it must differ from the rule
};

// A ValidatingAdmissionPolicy that refuses what the rule reports, made from the rule's own expressions and params.
// `action` is Deny, Warn or Audit. Throws Inexpressible.
Exported export_rule(const rules::Rule& rule, std::string_view action);

}  // namespace kw::admission
