#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "api/query/parameters.hpp"
#include "api/query/session.hpp"
#include "store/query/filter.hpp"

namespace kw::api {

// The period, clusters and namespaces that a report, a coverage or a bundle is about.
struct Scope {
  store::Filter filter;
  std::string quarter;   // "2026Q4", if the period was given so
  Duration silence = 0;  // the shortest pause that counts as one

  bool has_period(const Event& event) const { return event.time >= filter.since && event.time <= filter.until; }
  bool has_cluster(std::string_view cluster) const { return store::allows(filter.clusters, cluster); }
  bool has_namespace(std::string_view ns) const { return store::allows(filter.namespaces, ns); }

  // Those that may hold an event of the period and clusters.
  store::BlockQuery blocks() const;
};

// The names that `parse_scope` reads.
std::vector<std::string_view> scope_parameters();
Scope parse_scope(Session& session, const Parameters& parameters);

// {"clusters", "namespaces"}
Value to_value(const Scope& scope);

// Knows Kubernetes' own resources only.
bool is_cluster_scoped(std::string_view group, std::string_view resource);

}  // namespace kw::api
