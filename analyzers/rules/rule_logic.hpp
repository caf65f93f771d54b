#pragma once

#include <optional>
#include <vector>

#include "analyzers/rules/expression.hpp"
#include "analyzers/rules/windows.hpp"

namespace kw::rules {

class PackRule;

// One way of breaking a rule. It gives a finding where `when` holds: once, or for each item of `each`.
struct Check {
  std::optional<cel::Program> each, when;
  std::optional<cel::Program> allow;  // the controllers that may do this
  Template path, message;
  Severity severity = Severity::info;  // as written, whatever the configuration makes of it
  std::optional<cel::Program> severity_expression;
  std::optional<cel::Program> identity;  // what makes a fault the same as one in the old object
};

// The compiled part of a PackRule.
struct RuleLogic {
  // Throws Error.
  explicit RuleLogic(const PackRule& rule);

  Verdict evaluate(const PackRule& rule, Scope& scope) const;

  std::optional<cel::Program> allow, when, severity_expression;
  std::vector<Check> checks;
  Windows windows;
  bool ratchet = false;
  bool provisional = false;
  bool needs_bodies = false;
};

}  // namespace kw::rules
