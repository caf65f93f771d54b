#include "store/query/clause.hpp"

#include <absl/strings/str_replace.h>

namespace kw::store {

Clause& Clause::operator+=(const Clause& more) {
  sql += more.sql;
  values.insert(values.end(), more.values.begin(), more.values.end());
  return *this;
}

Query Clause::run(Connection& db) const {
  Query query = db.query(sql);
  query.bind_all(values);
  return query;
}

Clause either(const std::vector<Clause>& choices) {
  if (choices.empty()) return "1";
  Clause any;
  for (const Clause& choice : choices) any += (any.sql.empty() ? "(" : " OR ") + choice;
  return any + ")";
}

Clause matches(std::string_view column, const Patterns& patterns) {
  std::vector<Clause> tests;
  for (const std::string& pattern : patterns) {
    if (has_wildcard({pattern})) {
      tests.push_back({fmt::format("{} GLOB ?", column), {absl::StrReplaceAll(pattern, {{"[", "[[]"}, {"?", "[?]"}})}});
    } else {
      tests.push_back({fmt::format("{} = ?", column), {pattern}});
    }
  }
  return either(tests);
}

Clause object_conditions(const Filter& filter) {
  std::vector<Clause> resources;
  for (const ResourceChoice& choice : filter.resources) {
    resources.push_back({"resource = ?", {choice.resource}});
    if (choice.group) resources.back() += {" AND api_group = ?", {*choice.group}};
  }
  return either(resources) + " AND " + matches("cluster", filter.clusters) + " AND " +
         matches("namespace", filter.namespaces) + " AND " + matches("name", filter.names);
}

Clause actor_conditions(const Filter& filter) {
  return either(
      {matches("name", filter.actors), matches("acted_as", filter.actors) + " AND +acted_as GLOB 'system:*'"});
}

Clause violation_conditions(const Filter& filter) {
  Patterns severities;
  for (const Severity severity : filter.severities) severities.emplace_back(name_of(severity));
  return matches("json_extract(record, '$.rule')", filter.rules) + " AND " +
         matches("json_extract(record, '$.severity')", severities) + " AND json_type(record, '$.actor') != 'null'";
}

}  // namespace kw::store
