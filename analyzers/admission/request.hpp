#pragma once

#include <string_view>

#include "analyzers/cel/program.hpp"
#include "analyzers/rules/context.hpp"

// Replays ValidatingAdmissionPolicies on logged requests. docs/admission-policies.md says how closely.
namespace kw::admission {

// The variables of a policy's expressions, by slot.
enum Variable : cel::Slot { object, old_object, attributes, namespace_object, params, authorizer };

const cel::Environment& policy_environment();

constexpr const char* connect_subresources[] = {"exec", "attach", "portforward", "proxy"};

// A logged request as admission saw it. All policies share one for each request.
class Request final : public cel::Context {
 public:
  explicit Request(rules::Context& logged);
  static Request& of(rules::Context& logged);

  rules::Context& logged() { return logged_; }
  const rules::Target& target() const { return logged_.target(); }
  // CREATE, UPDATE, DELETE or CONNECT; "" for a request that admission does not see.
  std::string_view operation() const { return operation_; }
  bool is_on_a_namespace() const { return target().resource == "namespaces" && target().group.empty(); }
  // Whether the object was worked out from a patch, so that it lacks the apiserver's defaults.
  bool lacks_defaults();

 private:
  cel::Result fetch(cel::Slot slot) override;
  std::optional<Value> fetch_object();
  std::optional<Value> fetch_old_object();
  cel::Result fetch_namespace();
  Value fetch_attributes();

  rules::Context& logged_;
  std::string_view operation_;
};

}  // namespace kw::admission
