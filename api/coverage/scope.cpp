#include "api/coverage/scope.hpp"

#include <re2/re2.h>

#include <chrono>

#include "api/query/filters.hpp"

namespace kw::api {
namespace {

// A live apiserver logs something every few seconds, and its webhook retries for up to four minutes.
constexpr Duration default_silence = 5 * one_minute;

// Quarters are counted from the year 0.
int parse_quarter(const std::string& text) {
  int year = 0, number = 0;
  if (text == "last") {
    const std::chrono::year_month_day today{std::chrono::sys_days(std::chrono::days(now() / one_day))};
    return static_cast<int>(today.year()) * 4 + static_cast<int>(static_cast<unsigned>(today.month()) - 1) / 3 - 1;
  }
  if (RE2::FullMatch(text, R"(([12]\d{3})-?[Qq]([1-4]))", &year, &number)) return year * 4 + number - 1;
  throw Error("'{}' is not a quarter; write it as in 2026Q4, or as last", text);
}

Time start_of(int quarter) { return parse_moment(fmt::format("{}-{:02}-01", quarter / 4, quarter % 4 * 3 + 1)); }

Duration parse_silence(const std::string& text) {
  if (const auto duration = parse_duration(text); duration >= one_second) return *duration;
  throw Error("'{}' is not a duration of a second or more, such as 5m", text);
}

}  // namespace

store::BlockQuery Scope::blocks() const {
  store::BlockQuery query{.since = filter.since, .until = filter.until};
  if (filter.clusters.empty() || store::has_wildcard(filter.clusters)) return query;
  query.terms.emplace_back();
  for (const std::string& cluster : filter.clusters) query.terms[0].push_back(term(store::Facet::cluster, cluster));
  return query;
}

std::vector<std::string_view> scope_parameters() {
  return {"since", "until", "quarter", "cluster", "namespace", "clusterScope", "silence"};
}

Scope parse_scope(Session& session, const Parameters& parameters) {
  Scope scope{.filter = parse_filter(session, parameters),
              .silence = parameters.get("silence", parse_silence, default_silence)};
  if (parameters.flag("clusterScope") && !scope.filter.namespaces.empty()) scope.filter.namespaces.emplace_back();
  const int quarter = parameters.get("quarter", parse_quarter, 0);
  if (quarter == 0) return scope;
  if (scope.filter.since != earliest_time || scope.filter.until != latest_time) {
    throw StatusError(bad_request, "give either quarter, or since and until");
  }
  scope.quarter = fmt::format("{}Q{}", quarter / 4, quarter % 4 + 1);
  scope.filter.since = start_of(quarter);
  scope.filter.until = start_of(quarter + 1) - 1;
  return scope;
}

Value to_value(const Scope& scope) {
  return Value::map(
      {{"clusters", Value::strings(scope.filter.clusters)}, {"namespaces", Value::strings(scope.filter.namespaces)}});
}

bool is_cluster_scoped(std::string_view group, std::string_view resource) {
  if (group.empty()) return resource == "nodes" || resource == "namespaces" || resource == "persistentvolumes";
  if (group == "rbac.authorization.k8s.io") return resource.starts_with("cluster");
  return group == "admissionregistration.k8s.io" || group == "apiextensions.k8s.io" ||
         resource == "certificatesigningrequests" || resource == "storageclasses";
}

}  // namespace kw::api
