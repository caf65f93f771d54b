#include "analyzers/admission/matching.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analyzers/rules/label_selector.hpp"

namespace kw::admission {
namespace {

constexpr std::string_view name_label = "kubernetes.io/metadata.name";

bool lists(const Value& list, std::string_view text) {
  return std::ranges::any_of(list.items(),
                             [&](const Value& item) { return item.as_string() == text || item.as_string() == "*"; });
}

// "pods/exec" as {"pods", "exec"}.
std::pair<std::string_view, std::string_view> split_resource(const Value& entry) {
  const std::string_view text = entry.as_string();
  const size_t slash = std::min(text.find('/'), text.size());
  return {text.substr(0, slash), text.substr(std::min(slash + 1, text.size()))};
}

// In everything but the API version.
bool covers(const Value& rule, Request& request) {
  const rules::Target& target = request.target();
  const auto names_resource = [&](const Value& entry) {
    const auto [resource, subresource] = split_resource(entry);
    return (resource == "*" || resource == target.resource) &&
           (subresource == "*" || subresource == target.subresource);
  };
  const List& names = rule["resourceNames"].items();
  return lists(rule["operations"], request.operation()) && lists(rule["apiGroups"], target.group) &&
         std::ranges::any_of(rule["resources"].items(), names_resource) &&
         rule["scope"].as_string() != (target.ns.empty() ? "Namespaced" : "Cluster") &&
         (names.empty() || std::ranges::contains(names, Value(target.name)));
}

enum class Coverage : uint8_t { none, other_version, exact };

Coverage coverage(const Value& rule_list, bool equivalent, Request& request) {
  Coverage best = Coverage::none;
  for (const Value& rule : rule_list.items()) {
    if (!covers(rule, request)) continue;
    if (lists(rule["apiVersions"], request.target().version)) return Coverage::exact;
    if (equivalent) best = Coverage::other_version;
  }
  return best;
}

bool is_empty_selector(const Value& selector) {
  return selector["matchLabels"].members().empty() && selector["matchExpressions"].items().empty();
}

cel::Result selects_object(const Value& selector, const cel::Result& subject) {
  if (!subject.ok()) return subject;
  return Value(!subject.value["metadata"].is_null() && rules::selects(selector, subject.value["metadata"]["labels"]));
}

cel::Result match_object(const Value& selector, Request& request) {
  if (is_empty_selector(selector)) return Value(true);
  cel::Result now = selects_object(selector, request.get(object));
  if (now.value.as_bool()) return now;
  cel::Result before = selects_object(selector, request.get(old_object));
  return is_false(before) ? now : before;
}

// The requirements of `selector` on the label that every namespace has, which takes no look-up.
Value on_the_name(const Value& selector) {
  Members labels = selector["matchLabels"].members();
  List expressions = selector["matchExpressions"].items();
  std::erase_if(labels, [](const Member& label) { return label.key != name_label; });
  std::erase_if(expressions, [](const Value& one) { return one["key"].as_string() != name_label; });
  return Value::map({{"matchExpressions", Value::list(expressions)}, {"matchLabels", Value::map(labels)}});
}

cel::Result match_namespace(const Value& selector, Request& request) {
  const rules::Target& target = request.target();
  const bool own_labels = request.is_on_a_namespace();
  if (is_empty_selector(selector) || (target.ns.empty() && !own_labels)) return Value(true);

  const Value by_name = on_the_name(selector);
  const Value name = Value::map({{std::string(name_label), own_labels ? target.name : target.ns}});
  if (!rules::selects(by_name, name)) return Value(false);
  if (by_name["matchLabels"].members() == selector["matchLabels"].members() &&
      by_name["matchExpressions"].items() == selector["matchExpressions"].items()) {
    return Value(true);
  }
  const bool is_stored = request.operation() == "DELETE" || !target.subresource.empty();
  return selects_object(selector, request.get(!own_labels ? namespace_object : is_stored ? old_object : object));
}

void check_selector(const rules::Node& selector) {
  selector.allow_keys({"matchLabels", "matchExpressions"});
  for (const rules::Node& requirement : selector["matchExpressions"].items()) {
    requirement.allow_keys({"key", "operator", "values"});
    check_choice(requirement.require("operator"), {"In", "NotIn", "Exists", "DoesNotExist"});
  }
}

// Admission never sees these, so that a policy cannot lock out its own repair.
std::vector<rules::ResourcePattern> exempt_resources() {
  std::vector<rules::ResourcePattern> exempt = {{"authorization.k8s.io", "*", "*"},
                                                {"authentication.k8s.io", "*", "*"}};
  for (const char* resource : {"validatingadmissionpolicies", "validatingadmissionpolicybindings",
                               "mutatingadmissionpolicies", "mutatingadmissionpolicybindings"}) {
    exempt.push_back({"admissionregistration.k8s.io", resource, "*"});
  }
  return exempt;
}

void add_index_entries(const Value& rule, std::vector<rules::Match>& entries) {
  rules::Match writes{.except_resources = exempt_resources(), .missed_writes = false};
  // A stream is admitted before it is opened, whatever becomes of it.
  rules::Match streams{.verbs = {Verb::get, Verb::create, Verb::update, Verb::patch, Verb::remove},
                       .missed_writes = false,
                       .outcomes = {Outcome::applied, Outcome::denied, Outcome::failed}};
  const Value& operations = rule["operations"];
  if (lists(operations, "CREATE")) writes.verbs.insert(Verb::create);
  if (lists(operations, "CREATE") || lists(operations, "UPDATE")) {
    for (const Verb verb : {Verb::update, Verb::patch}) writes.verbs.insert(verb);
  }
  if (lists(operations, "DELETE")) {
    for (const Verb verb : {Verb::remove, Verb::remove_collection}) writes.verbs.insert(verb);
  }
  for (const std::string& group : rule["apiGroups"].as_strings()) {
    for (const Value& entry : rule["resources"].items()) {
      const auto [resource, subresource] = split_resource(entry);
      writes.resources.push_back({group, std::string(resource), std::string(subresource)});
      for (const char* stream : connect_subresources) {
        if (subresource == "*" || subresource == stream)
          streams.resources.push_back({group, std::string(resource), stream});
      }
    }
  }
  if (!writes.verbs.empty()) entries.push_back(std::move(writes));
  if (lists(operations, "CONNECT") && !streams.resources.empty()) entries.push_back(std::move(streams));
}

}  // namespace

void check_choice(const rules::Node& node, std::initializer_list<std::string_view> choices) {
  if (node.value().is_null() || std::ranges::contains(choices, node.text())) return;
  node.fail(fmt::format("expected one of {}", fmt::join(choices, ", ")));
}

void check_match_resources(const rules::Node& match) {
  match.allow_keys({"resourceRules", "excludeResourceRules", "namespaceSelector", "objectSelector", "matchPolicy"});
  check_choice(match["matchPolicy"], {"Exact", "Equivalent"});
  check_selector(match["namespaceSelector"]);
  check_selector(match["objectSelector"]);
  for (const char* list : {"resourceRules", "excludeResourceRules"}) {
    for (const rules::Node& rule : match[list].items()) {
      rule.allow_keys({"apiGroups", "apiVersions", "operations", "resources", "resourceNames", "scope"});
      for (const char* key : {"apiGroups", "apiVersions", "resources"}) rule.require(key).items();
      check_choice(rule["scope"], {"*", "Cluster", "Namespaced"});
      for (const rules::Node& operation : rule.require("operations").items()) {
        check_choice(operation, {"*", "CREATE", "UPDATE", "DELETE", "CONNECT"});
      }
    }
  }
}

cel::Result match_resources(const Value& match, Request& request) {
  const bool equivalent = match["matchPolicy"].as_string() != "Exact";
  const Value& included = match["resourceRules"];
  const Coverage covered = included.items().empty() ? Coverage::exact : coverage(included, equivalent, request);
  if (covered == Coverage::none || coverage(match["excludeResourceRules"], equivalent, request) != Coverage::none) {
    return Value(false);
  }
  cel::Result selected = match_namespace(match["namespaceSelector"], request);
  if (!is_false(selected)) selected = both(std::move(selected), match_object(match["objectSelector"], request));
  return selected;
}

bool needs_conversion(const Value& match, Request& request) {
  return coverage(match["resourceRules"], true, request) == Coverage::other_version;
}

std::vector<rules::Match> index_entries(const Value& match) {
  std::vector<rules::Match> entries;
  for (const Value& rule : match["resourceRules"].items()) add_index_entries(rule, entries);
  return entries;
}

cel::Result both(cel::Result first, cel::Result second) {
  return is_false(second) || first.value.as_bool() ? std::move(second) : std::move(first);
}

}  // namespace kw::admission
