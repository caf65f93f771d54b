#include "analyzers/admission/export.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "analyzers/rules/pack.hpp"
#include "analyzers/rules/rule_logic.hpp"

namespace kw::admission {
namespace {

using rules::Operation;
using View = PortableCel::View;
using Terms = std::vector<std::string>;

constexpr const char* api_version = "admissionregistration.k8s.io/v1";

// The nearest that a username comes to Target::control_plane.
constexpr const char* not_the_control_plane =
    "!request.userInfo.username.matches('^system:(apiserver$|kube-|node:|serviceaccount:kube-system:)')";

std::string all_of(Terms terms) {
  std::erase(terms, "");
  return terms.empty() ? "true" : absl::StrJoin(terms, " && ");
}

void add_resource_rules(const std::vector<rules::ResourcePattern>& patterns, const Value& operations, List& list) {
  for (const rules::ResourcePattern& pattern : patterns) {
    const Value resource = pattern.resource + (pattern.subresource.empty() ? "" : "/") + pattern.subresource;
    const Value groups = Value::list({pattern.group});
    const bool continues =
        !list.empty() && list.back()["apiGroups"] == groups && list.back()["operations"] == operations;
    List resources = continues ? list.back()["resources"].items() : List();
    resources.push_back(resource);
    if (!continues) list.emplace_back();
    list.back() = Value::map({{"apiGroups", groups},
                              {"apiVersions", Value::list({"*"})},
                              {"operations", operations},
                              {"resources", Value::list(std::move(resources))}});
  }
}

Value constraints_of(const rules::RuleInfo& info) {
  List included, excluded;
  for (const rules::Match& match : info.matches) {
    if (!match.outcomes.contains(Outcome::applied)) throw Inexpressible("it watches requests that fail anyway");
    for (const Origin origin : {Origin::controller, Origin::automation, Origin::manual}) {
      if (!match.origins.contains(origin)) throw Inexpressible("admission cannot tell a person from a controller");
    }
    List operations;
    for (const Operation operation : {Operation::create, Operation::update, Operation::remove}) {
      if (match.operations.contains(operation))
        operations.emplace_back(absl::AsciiStrToUpper(std::string(name_of(operation))));
    }
    add_resource_rules(match.resources, Value::list(operations), included);
    add_resource_rules(match.except_resources, Value::list(operations), excluded);
  }
  const Value constraints = Value::map({{"resourceRules", Value::list(included)}});
  return excluded.empty() ? constraints : constraints.with("excludeResourceRules", Value::list(excluded));
}

List definitions_of(const rules::PackRule& rule) {
  List all = rule.pack().definition().value()["variables"].items();
  for (const rules::Node& own : rule.field("variables").items()) all.push_back(own.value());
  return all;
}

class Exporter {
 public:
  explicit Exporter(const rules::PackRule& rule)
      : rule_(rule), logic_(rule.logic()), cel_(definitions_of(rule), rule.pack().params()) {}

  Value spec() {
    Members spec = {{"failurePolicy", "Fail"}};
    if (std::ranges::none_of(rule_.info.matches, &rules::Match::control_plane)) {
      const Value condition = Value::map({{"expression", not_the_control_plane}, {"name", "not-the-control-plane"}});
      spec.push_back({"matchConditions", Value::list({condition})});
      notes.emplace_back("Kubernetes' own components are exempt by username. Add those of your provider.");
    }
    if (logic_.allow || logic_.when)
      applies_ = cel_.define("applies", all_of({not_allowed(logic_.allow), text(logic_.when)}));
    List validations;
    for (const rules::Check& check : logic_.checks) validations.push_back(validation(check, validations.size() + 1));
    spec.push_back({"validations", Value::list(std::move(validations))});
    if (!cel_.variables().empty()) spec.push_back({"variables", Value::list(cel_.variables())});
    spec.push_back({"matchConstraints", constraints_of(rule_.info)});
    add_notes();
    return Value::map(std::move(spec));
  }

  std::vector<std::string> notes;

 private:
  void add_notes() {
    const auto any_check = [&](auto rules::Check::* part) {
      return std::ranges::any_of(logic_.checks, [&](const rules::Check& check) { return (check.*part).has_value(); });
    };
    if (logic_.allow || any_check(&rules::Check::allow)) {
      notes.emplace_back(
          "Allowed controllers are known by username, so whoever borrows their identity is admitted too.");
    }
    if (logic_.severity_expression || any_check(&rules::Check::severity_expression)) {
      notes.emplace_back("Admission has no severities, so writes that the rule only grades down are refused too.");
    }
  }

  std::string text(const std::optional<cel::Program>& program, View view = View::write) {
    return program ? cel_.rewrite(program->source(), view) : "";
  }

  std::string not_allowed(const std::optional<cel::Program>& allow) {
    return allow ? cel_.rewrite("!matchesAny(request.userInfo.username, " + allow->source() + "\n)") : "";
  }

  // What makes two faults the same. Without an `identity` that is the faulty value.
  std::string identity(const rules::Check& check, View view) {
    if (check.identity) return text(check.identity, view);
    if (check.each) return "dyn(item).?value.orValue(item)";
    const std::string& path = check.path.literals().front();
    return check.path.programs().empty() && !path.empty()
               ? cel_.rewrite("valueAt(object, " + cel_string(path) + ")", view)
               : "true";
  }

  std::string items(const rules::Check& check, View view) {
    return check.each ? cel_.rewrite("dyn(" + check.each->source() + "\n)", view) : "[0]";
  }

  Value validation(const rules::Check& check, size_t number) {
    Terms breach = {text(check.when)};
    if (logic_.ratchet) {
      const std::string old_items = items(check, View::before), was_fault = all_of({text(check.when, View::before)});
      const std::string old_faults = cel_.define(fmt::format("old_faults_{}", number),
                                                 fmt::format("oldObject == null ? [] : {}.map(item, {}, dyn({}))",
                                                             old_items, was_fault, identity(check, View::before)));
      breach.push_back(fmt::format("!(dyn({}) in {})", identity(check, View::write), old_faults));
    }
    std::string faults;
    if (check.each) {
      const std::string all_items = items(check, View::write);
      faults =
          cel_.define(fmt::format("faults_{}", number), fmt::format("{}.filter(item, {})", all_items, all_of(breach)));
      breach = {fmt::format("size({}) > 0", faults)};
    }
    breach.insert(breach.begin(), {applies_, not_allowed(check.allow)});

    Members entry = {{"expression", "!(" + all_of(breach) + ")"}, {"message", plain_message(check)}};
    if (const std::string message = message_expression(check.message); !message.empty()) {
      entry.push_back(
          {"messageExpression", check.each ? fmt::format("{}.map(item, {})[0]", faults, message) : message});
    }
    return Value::map(std::move(entry));
  }

  std::string plain_message(const rules::Check& check) const {
    std::string message = check.message.programs().empty() ? check.message.literals().front() : rule_.info.description;
    std::replace(message.begin(), message.end(), '\n', ' ');
    return message.empty() ? "This breaks the rule " + rule_.info.id : message;
  }

  // The message up to the last clause that admission can fill in; "" if that has no values in it.
  std::string message_expression(const rules::Template& message) {
    std::string format;
    Terms values;
    for (size_t i = 0; i < message.literals().size(); ++i) {
      const std::string literal = absl::StrReplaceAll(message.literals()[i], {{"%", "%%"}});
      try {
        if (i < message.programs().size())
          values.push_back(cel_.rewrite("dyn(" + message.programs()[i].source() + ")"));
      } catch (const Inexpressible&) {
        const size_t clause_end = literal.find_first_of(",;:");
        if (clause_end == std::string::npos) return "";
        format += literal.substr(0, clause_end);
        break;
      }
      format += literal + (i < values.size() ? "%s" : "");
    }
    return values.empty() ? "" : fmt::format("{}.format([{}])", cel_string(format), absl::StrJoin(values, ", "));
  }

  const rules::PackRule& rule_;
  const rules::RuleLogic& logic_;
  PortableCel cel_;
  std::string applies_;
};

}  // namespace

Exported export_rule(const rules::Rule& rule, std::string_view action) {
  const auto* written = dynamic_cast<const rules::PackRule*>(&rule);
  if (written == nullptr) throw Inexpressible("it is an admission policy already");
  if (rule.info.fallback) throw Inexpressible("it reports what the log lacks");
  if (written->has_memory()) throw Inexpressible("admission has no memory of earlier requests");
  if (!std::ranges::all_of(rule.info.matches, &rules::Match::on_edits)) {
    throw Inexpressible("it watches requests, such as reads and refusals, and not what they store");
  }
  Exporter exporter(*written);
  const Value spec = exporter.spec();
  const std::string name = "kubewitness-" + absl::StrReplaceAll(rule.info.id, {{"_", "-"}});
  const auto manifest = [&](const char* kind, const Value& body) {
    return Value::map(
        {{"apiVersion", api_version}, {"kind", kind}, {"metadata", Value::map({{"name", name}})}, {"spec", body}});
  };
  return {manifest("ValidatingAdmissionPolicy", spec),
          manifest("ValidatingAdmissionPolicyBinding",
                   Value::map({{"policyName", name}, {"validationActions", Value::list({action})}})),
          std::move(exporter.notes)};
}

}  // namespace kw::admission
