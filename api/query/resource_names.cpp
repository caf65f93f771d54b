#include "api/query/resource_names.hpp"

#include <absl/strings/ascii.h>

#include <map>

#include "core/json.hpp"
#include "store/query/objects.hpp"

namespace kw::api {
namespace {

using store::ResourceChoice;

// Every definition is opened to learn its names, so there is a limit.
constexpr size_t max_definitions = 2000;

const std::map<std::string_view, std::string_view> short_names = {
    {"cj", "cronjobs"},
    {"cm", "configmaps"},
    {"crd", "customresourcedefinitions"},
    {"crds", "customresourcedefinitions"},
    {"cs", "componentstatuses"},
    {"csr", "certificatesigningrequests"},
    {"deploy", "deployments"},
    {"ds", "daemonsets"},
    {"ep", "endpoints"},
    {"ev", "events"},
    {"hpa", "horizontalpodautoscalers"},
    {"ing", "ingresses"},
    {"ip", "ipaddresses"},
    {"limits", "limitranges"},
    {"netpol", "networkpolicies"},
    {"no", "nodes"},
    {"ns", "namespaces"},
    {"pc", "priorityclasses"},
    {"pdb", "poddisruptionbudgets"},
    {"po", "pods"},
    {"pv", "persistentvolumes"},
    {"pvc", "persistentvolumeclaims"},
    {"quota", "resourcequotas"},
    {"rc", "replicationcontrollers"},
    {"rs", "replicasets"},
    {"sa", "serviceaccounts"},
    {"sc", "storageclasses"},
    {"sts", "statefulsets"},
    {"svc", "services"},
    {"vac", "volumeattributesclasses"},
};

// Removes `separator` and what follows it from `text`, and returns what followed.
std::optional<std::string> take_suffix(std::string& text, char separator) {
  const size_t at = text.find(separator);
  if (at == std::string::npos) return std::nullopt;
  std::string suffix = text.substr(at + 1);
  text.resize(at);
  return suffix;
}

std::string without_version(std::string group) {
  const bool versioned = group.size() > 1 && group[0] == 'v' && absl::ascii_isdigit(group[1]);
  if (versioned) group = take_suffix(group, '.').value_or("");
  return group == "core" ? "" : group;
}

std::vector<std::string> possible_plurals(const std::string& word) {
  if (const auto known = short_names.find(word); known != short_names.end()) return {std::string(known->second)};
  std::vector<std::string> plurals = {word, word + "s", word + "es"};
  if (word.ends_with('y')) plurals.push_back(word.substr(0, word.size() - 1) + "ies");
  return plurals;
}

std::vector<ResourceChoice> defined_as(Session& session, const std::string& word) {
  std::vector<ResourceChoice> choices;
  const store::Filter definitions{.resources = {{"customresourcedefinitions", "apiextensions.k8s.io"}}};
  for (const store::KnownObject& object : store::first_objects(session.db(), definitions, max_definitions)) {
    const Value spec = session.history().state_at(object.id, latest_time).object.value_or(Value())["spec"];
    std::vector<std::string> names = spec["names"]["shortNames"].as_strings();
    names.push_back(to_text(spec["names"]["singular"]));
    names.push_back(absl::AsciiStrToLower(to_text(spec["names"]["kind"])));
    if (!spec.is_null() && std::ranges::contains(names, word)) {
      choices.push_back({to_text(spec["names"]["plural"]), to_text(spec["group"])});
    }
  }
  return choices;
}

}  // namespace

std::vector<ResourceChoice> resources_named(Session& session, std::string_view name) {
  std::string word = absl::AsciiStrToLower(std::string(name));
  const std::optional<std::string> subresource = take_suffix(word, '/');
  std::optional<std::string> group = take_suffix(word, '.');
  if (group) group = without_version(*group);

  const std::vector<std::string> plurals = possible_plurals(word);
  for (const std::string& plural : plurals) {
    if (store::has_resource(session.db(), plural)) return {{plural, group, subresource}};
  }
  std::vector<ResourceChoice> choices;
  for (const ResourceChoice& defined : defined_as(session, word)) {
    if (!group || group == defined.group) choices.push_back({defined.resource, defined.group, subresource});
  }
  // A resource that was only ever read has no objects.
  for (const std::string& plural : plurals) choices.push_back({plural, group, subresource});
  return choices;
}

std::string qualified_resource(std::string_view group, std::string_view resource) {
  return group.empty() ? std::string(resource) : fmt::format("{}.{}", resource, group);
}

}  // namespace kw::api
