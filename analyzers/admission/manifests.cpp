#include "analyzers/admission/manifests.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "analyzers/rules/rule_set.hpp"
#include "core/files.hpp"

namespace kw::admission {

std::vector<rules::Node> read_documents(const std::vector<std::string>& paths) {
  std::vector<rules::Node> documents;
  for (const std::string& file : rules::rule_files(paths, {})) {
    for (rules::Node& document : rules::Node::parse(read_file(file), file)) documents.push_back(std::move(document));
  }
  if (documents.empty()) throw Error("{} holds no manifest", paths.front());
  return documents;
}

std::vector<rules::Node> objects_in(const std::vector<rules::Node>& documents) {
  std::vector<rules::Node> objects;
  for (const rules::Node& document : documents) {
    if (document.require("kind").text().ends_with("List") && document.value().find("items") != nullptr) {
      for (rules::Node& item : objects_in(document["items"].items())) objects.push_back(std::move(item));
    } else {
      document.require("apiVersion");
      objects.push_back(document);
    }
  }
  return objects;
}

GroupVersion split_api_version(std::string_view api_version) {
  const size_t slash = api_version.find('/');
  if (slash == std::string_view::npos) return {"", api_version};
  return {api_version.substr(0, slash), api_version.substr(slash + 1)};
}

std::vector<std::string> resource_names(std::string_view kind) {
  const std::string lower = absl::AsciiStrToLower(std::string(kind));
  const auto ends_in = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](std::string_view ending) { return lower.ends_with(ending); });
  };
  if (ends_in({"ss", "us", "x", "ch", "sh"})) return {lower + "es", lower + "s", lower};
  if (ends_in({"s"})) return {lower, lower + "es"};
  if (ends_in({"y"}) && !ends_in({"ay", "ey", "oy"}))
    return {lower.substr(0, lower.size() - 1) + "ies", lower + "s", lower};
  return {lower + "s", lower, lower + "es"};
}

}  // namespace kw::admission
