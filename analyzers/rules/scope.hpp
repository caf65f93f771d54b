#pragma once

#include "analyzers/cel/program.hpp"
#include "analyzers/rules/context.hpp"

namespace kw::rules {

// The variables of a rule's expressions, by slot. docs/writing-rules.md describes them.
enum class Variable : uint8_t {
  object,
  old_object,
  request,
  actor,
  origin,
  outcome,
  changes,
  event,
  granted_by,
  submitted,
  object_known,
  old_object_known,
  unseen,
  item,
  params,
};

constexpr cel::Slot slot_of(Variable variable) { return static_cast<cel::Slot>(variable); }

// Every variable and host function. `params` gives the fields that the variable of that name may have.
cel::Environment rule_environment(const Value& params);

// Supplies the variables for one request.
class Scope final : public cel::Context {
 public:
  // `before` shows the old object as if it had just been created: ratcheting asks what was wrong already.
  enum class View : uint8_t { write, before };

  Scope(rules::Context& request, Value params, View view = View::write)
      : request_(request), params_(std::move(params)), view_(view) {}

  rules::Context& request() { return request_; }

 private:
  cel::Result fetch(cel::Slot slot) override;
  cel::Result object();
  cel::Result old_object();
  Value submitted();

  rules::Context& request_;
  Value params_;
  View view_;
};

}  // namespace kw::rules
