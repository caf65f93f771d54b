#include "analyzers/admission/manifests.hpp"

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

}  // namespace kw::admission
