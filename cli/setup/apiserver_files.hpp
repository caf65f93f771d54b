#pragma once

#include <map>
#include <string>

#include "cli/setup/certificates.hpp"
#include "core/value.hpp"

namespace kw::cli {

// How one cluster's apiservers reach the webhook.
struct Destination {
  std::string url;        // with /audit/CLUSTER
  std::string authority;  // PEM; if empty, the node's own trust store
  KeyPair client;         // used where there is no token
  std::string token;
};

// Everything for a control plane node, by file name. `node_dir` is where the files will be on that node.
std::map<std::string, std::string> apiserver_files(const Destination& destination, const Value& policy,
                                                   const std::string& node_dir);

}  // namespace kw::cli
