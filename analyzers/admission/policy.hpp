#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analyzers/admission/binding.hpp"
#include "analyzers/rules/rule.hpp"

namespace kw::admission {

// A ValidatingAdmissionPolicy with its bindings and params. It gives at most one finding for a request: `medium` if a
// binding would deny it, and `low` if they would only warn or audit.
class Policy final : public rules::Rule {
 public:
  // `objects` are all the manifests given, among which it finds its bindings and params. Throws Error.
  Policy(const rules::Node& manifest, const std::vector<rules::Node>& objects);

  bool is_bound() const { return !bindings_.front().name.empty(); }
  bool takes_params_like(const Value& object) const;

  bool needs_bodies() const override { return needs_bodies_; }
  rules::Verdict evaluate(rules::Context& context) const override;

 private:
  struct Validation {
    cel::Program expression;
    std::optional<cel::Program> message_expression;
    std::string message;
  };
  class Run;

  void compile(const rules::Node& spec);

  Value constraints_;
  bool fails_closed_ = true;
  ParamSource params_;
  std::vector<Binding> bindings_;
  std::vector<cel::Program> conditions_;
  std::vector<Validation> validations_;
  std::vector<cel::Program> annotations_;
  bool needs_bodies_ = false;
};

// One Policy for each among `documents`, which also hold their bindings and params. Throws Error.
std::vector<std::shared_ptr<Policy>> load_policies(const std::vector<rules::Node>& documents);

}  // namespace kw::admission
