#include "analyzers/admission/policy.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "analyzers/admission/manifests.hpp"
#include "analyzers/admission/matching.hpp"
#include "analyzers/rules/expression.hpp"
#include "core/log.hpp"

namespace kw::admission {
namespace {

constexpr std::string_view policy_kind = "ValidatingAdmissionPolicy";
constexpr std::string_view binding_kind = "ValidatingAdmissionPolicyBinding";
constexpr size_t max_message_bytes = 5 << 10;  // the apiserver's

bool is_a(const rules::Node& object, std::string_view kind) { return object.value()["kind"].as_string() == kind; }

std::string one_line(std::string text) {
  std::replace(text.begin(), text.end(), '\n', ' ');
  absl::RemoveExtraAsciiWhitespace(&text);
  return text;
}

}  // namespace

// One policy at work on one request. Where the log leaves it open whether the policy applies, it is evaluated all the
// same: a request that passes is admitted either way.
class Policy::Run {
 public:
  Run(const Policy& policy, Request& request) : policy_(policy), request_(request) {}

  rules::Verdict verdict() && {
    const cel::Result matched = match_resources(policy_.constraints_, request_);
    if (is_false(matched) || request_.logged().refused_before_admission()) return {};
    for (const Binding& binding : policy_.bindings_) {
      binding_ = &binding;
      const cel::Result bound = both(matched, match_resources(binding.match, request_));
      if (is_false(bound)) continue;
      for (cel::Result& value : binding.params_for(policy_.params_, request_)) {
        applies_ = bound;
        run(std::move(value));
      }
    }
    const std::string& id = policy_.info.id;
    if (!messages_.empty()) {
      return {.findings = {{id, denied_ ? Severity::medium : Severity::low, "", absl::StrJoin(messages_, "; ")}}};
    }
    if (open_.ok()) return {};
    return {.unevaluated = {{id, open_.reason, open_.is_error()}}};
  }

 private:
  void run(cel::Result value) {
    if (value.is_error()) return fail(value.reason, true);
    if (needs_conversion(policy_.constraints_, request_)) {
      return leave_open(cel::Result::unknown("the apiserver would first convert the object to another API version"));
    }
    request_.set(params, std::move(value));
    if (!meets_conditions()) return;
    for (const Validation& validation : policy_.validations_) {
      const cel::Result result = validation.expression.evaluate(request_);
      if (result.ok() && !result.value.as_bool()) refuse(message_of(validation), binding_->denies);
      if (!result.ok()) stumble(validation.expression, result, binding_->denies);
    }
    for (const cel::Program& annotation : policy_.annotations_) {
      if (const cel::Result result = annotation.evaluate(request_); result.is_error())
        stumble(annotation, result, true);
    }
  }

  // A false condition wins over an error in another.
  bool meets_conditions() {
    const cel::Program* failed = nullptr;
    cel::Result error;
    for (const cel::Program& condition : policy_.conditions_) {
      cel::Result result = condition.evaluate(request_);
      if (is_false(result)) return false;
      if (result.is_unknown()) applies_ = both(applies_, result);
      if (result.is_error()) {
        failed = &condition;
        error = std::move(result);
      }
    }
    if (failed != nullptr) stumble(*failed, error, binding_->denies);
    return failed == nullptr;
  }

  std::string message_of(const Validation& validation) {
    if (!validation.message_expression) return validation.message;
    std::string message(validation.message_expression->evaluate(request_).value.as_string());
    absl::StripAsciiWhitespace(&message);
    const bool usable = !message.empty() && message.size() <= max_message_bytes && !message.contains('\n');
    return usable ? message : validation.message;
  }

  void stumble(const cel::Program& expression, const cel::Result& result, bool denies) {
    if (result.is_unknown()) return leave_open(result);
    if (request_.lacks_defaults()) {
      return leave_open(cel::Result::unknown(result.reason + ", on an object without the apiserver's defaults"));
    }
    fail(fmt::format("expression '{}' resulted in error: {}", one_line(expression.source()), result.reason), denies);
  }

  void fail(std::string reason, bool denies) {
    if (policy_.fails_closed_) return refuse(std::move(reason), denies);
    leave_open(cel::Result::error(std::move(reason)));
  }

  void refuse(std::string message, bool denies) {
    if (!applies_.ok()) return leave_open(applies_);
    denied_ |= denies;
    if (!std::ranges::contains(messages_, message)) messages_.push_back(std::move(message));
  }

  void leave_open(const cel::Result& why) {
    if (open_.ok()) open_ = why;
  }

  const Policy& policy_;
  Request& request_;
  const Binding* binding_ = nullptr;
  cel::Result applies_;  // true, or unknown
  std::vector<std::string> messages_;
  bool denied_ = false;
  cel::Result open_;  // the first reason why part of the policy gave no answer
};

Policy::Policy(const rules::Node& manifest, const std::vector<rules::Node>& objects) : Rule({}) {
  const rules::Node spec = manifest.require("spec");
  spec.allow_keys({"matchConstraints", "matchConditions", "paramKind", "variables", "validations", "auditAnnotations",
                   "failurePolicy"});
  spec.require("matchConstraints").require("resourceRules");
  check_match_resources(spec["matchConstraints"]);
  check_choice(spec["failurePolicy"], {"Fail", "Ignore"});
  constraints_ = spec["matchConstraints"].value();
  fails_closed_ = spec["failurePolicy"].text() != "Ignore";
  params_.kind = spec["paramKind"].value();
  compile(spec);

  info = {.id = manifest.require("metadata").require("name").text(),
          .description = fmt::format("A request that this {} refuses.", policy_kind),
          .pack = "admission-policies",
          .source = manifest.source(),
          .matches = index_entries(constraints_)};
  for (const rules::Node& other : objects) {
    if (is_a(other, binding_kind) && other["spec"]["policyName"].text() == info.id) bindings_.emplace_back(other);
    if (takes_params_like(other.value())) params_.given.push_back(other.value());
  }
  if (bindings_.empty()) bindings_.emplace_back();
}

void Policy::compile(const rules::Node& spec) {
  cel::Environment environment = policy_environment();
  rules::define_all(environment, spec["variables"]);
  const auto decisive = [&](const rules::Node& expression) {
    cel::Program program = rules::compile(environment, expression).value();
    needs_bodies_ = needs_bodies_ || program.mentions(object) || program.mentions(old_object);
    return program;
  };
  for (const rules::Node& entry : spec["matchConditions"].items()) {
    conditions_.push_back(decisive(entry.require("expression")));
  }
  for (const rules::Node& entry : spec["auditAnnotations"].items()) {
    annotations_.push_back(decisive(entry.require("valueExpression")));
  }
  for (const rules::Node& entry : spec["validations"].items()) {
    entry.allow_keys({"expression", "message", "messageExpression", "reason"});
    const rules::Node expression = entry.require("expression");
    const std::string message = one_line(entry["message"].text());
    validations_.push_back({decisive(expression), rules::compile(environment, entry["messageExpression"]),
                            message.empty() ? "failed expression: " + one_line(expression.text()) : message});
  }
  if (validations_.empty() && annotations_.empty()) spec.require("validations").fail("there must be at least one");
}

bool Policy::takes_params_like(const Value& object) const {
  return object["kind"] == params_.kind["kind"] && object["apiVersion"] == params_.kind["apiVersion"];
}

rules::Verdict Policy::evaluate(rules::Context& context) const { return Run(*this, Request::of(context)).verdict(); }

std::vector<std::shared_ptr<Policy>> load_policies(const std::vector<rules::Node>& documents) {
  const std::vector<rules::Node> objects = objects_in(documents);
  std::vector<std::shared_ptr<Policy>> policies;
  for (const rules::Node& object : objects) {
    if (is_a(object, policy_kind)) policies.push_back(std::make_shared<Policy>(object, objects));
  }
  for (const rules::Node& object : objects) {
    const auto any_policy = [&](auto test) { return std::ranges::any_of(policies, test); };
    if (is_a(object, binding_kind)) {
      const rules::Node name = object.require("spec").require("policyName");
      if (any_policy([&](const auto& policy) { return policy->info.id == name.text(); })) continue;
      name.fail(fmt::format("no {} is called '{}'; give its file too", policy_kind, name.text()));
    }
    if (policies.empty()) object["kind"].fail(fmt::format("expected a {}, or a rule pack", policy_kind));
    if (!is_a(object, policy_kind) &&
        !any_policy([&](const auto& policy) { return policy->takes_params_like(object.value()); })) {
      log::warning("{}: left out a {}, which is no policy's params", object.source(), object["kind"].text());
    }
  }
  return policies;
}

}  // namespace kw::admission
