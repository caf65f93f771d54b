#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "api/coverage/presence.hpp"

namespace kw::api {

// How often something happened, where, and the first few audit IDs.
struct Tally {
  int64_t count = 0;
  std::set<std::string, std::less<>> namespaces;
  std::vector<std::string> audit_ids;

  // Says whether to add this one's audit ID.
  bool add(std::string_view ns, size_t examples);
  std::vector<std::string> namespace_names() const { return {namespaces.begin(), namespaces.end()}; }
};

// Successful writes, by what the audit policy let the log show of them.
struct Visibility {
  int64_t writes = 0;
  int64_t without_bodies = 0;
  int64_t request_only = 0;
};

// What the events of a scope show of the log itself.
struct Survey {
  using Pair = std::pair<std::string, std::string>;

  struct Resource {
    Visibility visibility;
    Tally unshown;
  };

  int64_t events = 0;
  // These three take no notice of the scope's namespaces.
  Presences clusters, apiservers;
  std::set<std::string, std::less<>> clusters_logging_secret_reads;

  std::map<Pair, Visibility> namespaces;  // by cluster and name
  std::map<Pair, Resource> resources;     // by group and name
  Tally truncated, secret_bodies;
  bool has_credential_ids = false;
};

// Gets each block's events that are in scope, on the calling thread.
using VisitEvents = std::function<void(const store::ParsedBlock& block, const std::vector<uint32_t>& indexes)>;

// Reads every event of the scope's period and clusters, once. Each tally keeps `examples` audit IDs.
Survey take_survey(Session& session, const Scope& scope, size_t examples, const VisitEvents& visit = {});

}  // namespace kw::api
