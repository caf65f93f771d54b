#include "analyzers/admission/binding.hpp"

#include <algorithm>

#include "analyzers/admission/manifests.hpp"
#include "analyzers/admission/matching.hpp"
#include "analyzers/rules/label_selector.hpp"
#include "core/kinds.hpp"

namespace kw::admission {
namespace {

// The objects of this kind that had been logged, in `ns` or outside any namespace.
List logged_params(const Value& kind, std::string_view ns, std::string_view name, rules::Facts& facts) {
  const std::string_view group = split_api_version(kind["apiVersion"].as_string()).group;
  for (const std::string& resource : resource_names(kind["kind"].as_string())) {
    if (name.empty()) {
      if (List found = facts.list(group, resource, ""); !found.empty()) return found;
      continue;
    }
    for (const std::string_view place : {ns, std::string_view()}) {
      if (Value found = facts.get(group, resource, place, name); !found.is_null()) return {found};
    }
  }
  return {};
}

}  // namespace

Binding::Binding(const rules::Node& manifest) : name(manifest.require("metadata").require("name").text()) {
  const rules::Node spec = manifest.require("spec");
  spec.allow_keys({"policyName", "paramRef", "matchResources", "validationActions"});
  check_match_resources(spec["matchResources"]);
  spec["paramRef"].allow_keys({"name", "namespace", "selector", "parameterNotFoundAction"});
  check_choice(spec["paramRef"]["parameterNotFoundAction"], {"Allow", "Deny"});
  for (const rules::Node& action : spec.require("validationActions").items()) {
    check_choice(action, {"Deny", "Warn", "Audit"});
  }
  match = spec["matchResources"].value();
  param_ref = spec["paramRef"].value();
  denies = std::ranges::count(spec["validationActions"].texts(), "Deny") > 0;
}

std::vector<cel::Result> Binding::params_for(const ParamSource& source, Request& request) const {
  if (source.kind.is_null() || param_ref.is_null()) return {Value()};
  const std::string_view wanted = param_ref["name"].as_string();
  const std::string_view ns =
      param_ref["namespace"].is_string() ? param_ref["namespace"].as_string() : request.target().ns;
  const bool implied = name.empty();
  const List logged =
      source.given.empty() && !implied ? logged_params(source.kind, ns, wanted, request.logged().facts()) : List();

  std::vector<cel::Result> found;
  for (const Value& param : source.given.empty() ? logged : source.given) {
    const Value& metadata = param["metadata"];
    const bool in_place = implied || metadata["namespace"].is_null() || metadata["namespace"].as_string() == ns;
    const bool chosen = wanted.empty() ? rules::selects(param_ref["selector"], metadata["labels"])
                                       : metadata["name"].as_string() == wanted;
    if (in_place && chosen) found.emplace_back(param);
  }
  if (!found.empty()) return found;
  const std::string_view kind = source.kind["kind"].as_string();
  if (source.given.empty()) {
    return {cel::Result::unknown(fmt::format("its params are not known; give the {}'s file too", kind))};
  }
  if (param_ref["parameterNotFoundAction"] == "Allow") return {};
  return {cel::Result::error(fmt::format("the binding {} finds no {} for its params", name, kind))};
}

}  // namespace kw::admission
