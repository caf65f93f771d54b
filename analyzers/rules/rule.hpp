#pragma once

#include <string>
#include <vector>

#include "analyzers/rules/match.hpp"
#include "analyzers/rules/subject.hpp"

namespace kw::rules {

class Context;

constexpr std::string_view built_in = "built-in";

struct RuleInfo {
  std::string id;
  Severity severity = Severity::medium;
  std::string description;
  std::string advice;
  std::vector<std::string> attack;    // ATT&CK techniques: "T1611"
  std::vector<std::string> controls;  // "cis:5.1.1", "nist:AC-6(9)", "pci:10.2.1.2", "soc2:CC6.1"
  std::string pack;
  std::string source;          // the file, or `built_in`
  std::vector<Match> matches;  // any one of them
  // It cannot fire on a stored object whose JSON has none of these. Empty if there is no such promise.
  std::vector<std::string> mentions;
  bool enabled = true;
  // When a rule that `guards` is not evaluated for want of a body, the `fallback` rules run. They run at no other time.
  bool guards = false;
  bool fallback = false;
};

// A rule of a pack, or an admission policy with its bindings. Immutable once loaded, and thread-safe.
class Rule {
 public:
  explicit Rule(RuleInfo info) : info(std::move(info)) {}
  virtual ~Rule() = default;

  RuleInfo info;

  // Whether an audit policy that logs only metadata blinds it.
  virtual bool needs_bodies() const = 0;
  // Called for requests that `info.matches` selects. The rule set applies exceptions and changed severities.
  virtual Verdict evaluate(Context& context) const = 0;
};

}  // namespace kw::rules
