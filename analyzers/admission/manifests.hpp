#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzers/rules/document.hpp"

// Kubernetes objects in files.
namespace kw::admission {

// Every document of these files and folders; "-" is standard input. Throws Error, also if there is none.
std::vector<rules::Node> read_documents(const std::vector<std::string>& paths);

// The documents, with each List replaced by its items. Throws Error for one without an apiVersion or a kind.
std::vector<rules::Node> objects_in(const std::vector<rules::Node>& documents);

struct GroupVersion {
  std::string_view group, version;
};

GroupVersion split_api_version(std::string_view api_version);

}  // namespace kw::admission
