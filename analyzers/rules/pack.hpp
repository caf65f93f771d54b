#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "analyzers/cel/program.hpp"
#include "analyzers/rules/document.hpp"
#include "analyzers/rules/rule.hpp"

namespace kw::rules {

// What the rules of one YAML document share. docs/writing-rules.md gives the format.
class Pack {
 public:
  // `overrides` replaces the defaults of params. Throws Error.
  Pack(Node definition, const Node& overrides);

  const std::string& name() const { return name_; }
  const Node& definition() const { return definition_; }
  const Value& params() const { return params_; }
  // With the pack's variables and functions, compiled at the first call. Throws Error.
  const cel::Environment& environment() const;

 private:
  Node definition_;
  std::string name_;
  Value params_;
  mutable std::once_flag compiled_;
  mutable cel::Environment environment_;
};

struct RuleLogic;

// A rule written in YAML and CEL. Its expressions are compiled when first needed, so that start-up stays quick.
class PackRule final : public Rule {
 public:
  PackRule(std::shared_ptr<const Pack> pack, Node definition);
  ~PackRule() override;

  const Pack& pack() const { return *pack_; }
  // The rule's own value for `key`, or else that of the pack's `defaults`.
  Node field(std::string_view key) const;
  // Its `checks`. A rule without them is its own single check, `when` included.
  std::vector<Node> checks() const;
  // Whether earlier requests decide if it fires: it has a threshold, a sequence or a firstSeen.
  bool has_memory() const;
  // Throws Error.
  const RuleLogic& logic() const;

  bool needs_bodies() const override;
  Verdict evaluate(Context& context) const override;

 private:
  std::shared_ptr<const Pack> pack_;
  Node definition_;
  mutable std::once_flag compiled_;
  mutable std::unique_ptr<const RuleLogic> logic_;
};

std::vector<std::shared_ptr<PackRule>> rules_of(const std::shared_ptr<const Pack>& pack);

}  // namespace kw::rules
