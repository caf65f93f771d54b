#include "api/query/queries.hpp"

#include <algorithm>

#include "api/coverage/coverage.hpp"
#include "api/evidence/logbook.hpp"
#include "api/query/answers.hpp"
#include "api/query/filters.hpp"
#include "api/report/report.hpp"
#include "core/json.hpp"

namespace kw::api {
namespace {

using Names = std::vector<std::string_view>;

Names operator+(Names names, const Names& more) {
  names.insert(names.end(), more.begin(), more.end());
  return names;
}

Query single(std::string_view name, Names parameters, Value (*get)(Session&, const Parameters&)) {
  const auto answer = [get](Session& session, const Parameters& given, const Emit&) { return get(session, given); };
  return {name, std::move(parameters), false, answer};
}

std::vector<Query> make_queries() {
  const Names paging = {"limit", "continue"};
  const Names period = {"since", "until"};
  const Names object = {"cluster", "namespace", "resource", "name"};
  const Names list = filter_parameters() + paging + Names{"where", "countBy"};
  const Names live_list = list + Names{"after", "view", "auditID"};
  const Names by_change = {"path", "from", "to"};
  return {
      {"violations", live_list + by_change + Names{"triage"}, true, list_violations},
      single("violations/{id}", {"id"}, get_violation),
      {"edits", live_list + by_change, true, list_edits},
      {"events", live_list, true, list_events},
      {"events/{auditID}", period + Names{"auditID", "view"}, true, list_events},
      {"actors", list, true, list_actors},
      single("actors/{actor}", period + Names{"actor", "cluster"}, get_actor),
      {"objects", object + paging, true, list_objects},
      {"history", object + period + paging + Names{"at", "status"}, true, list_history},
      {"blame", object + Names{"at", "status"}, true, list_blame},
      single("show", object + Names{"at", "raw"}, get_state),
      {"explain/{auditID}", period + paging + Names{"auditID"}, true, list_explanations},
      single("overview", period + Names{"cluster", "namespace"}, get_overview),
      single("coverage", scope_parameters() + Names{"limit"}, get_coverage),
      {"reports", {}, true, list_frameworks},
      single("reports/{framework}", scope_parameters() + Names{"framework", "limit"}, get_report),
      single("verify", {}, get_verification),
      {"logbook", paging + Names{"since", "until", "kind", "violation"}, true, list_logbook},
  };
}

Duration parse_timeout(const std::string& text) {
  if (const auto duration = parse_duration(text)) return *duration;
  throw Error("'{}' is not a duration such as 30s or 5m", text);
}

}  // namespace

Value Item::value() const { return text.empty() ? record : parse_json(text); }

std::string Item::json() const { return text.empty() ? to_json(record) : text; }

Value Query::run(Backend backend, const Parameters& given, const Emit& emit) const {
  given.require_known(parameters + Names{"timeout"});
  if (const Duration asked = given.get("timeout", parse_timeout, Duration{0}); asked > 0) {
    backend.time_limit = backend.time_limit > 0 ? std::min(backend.time_limit, asked) : asked;
  }
  Session session(std::move(backend));
  return answer(session, given, emit);
}

const std::vector<Query>& all_queries() {
  static const std::vector<Query> queries = make_queries();
  return queries;
}

const Query& query_named(std::string_view name) {
  const auto found = std::ranges::find(all_queries(), name, &Query::name);
  if (found == all_queries().end()) throw StatusError(not_found, "there is no query '{}'", name);
  return *found;
}

}  // namespace kw::api
