#include "cli/serve/site.hpp"

#include "analyzers/rules/rule_set.hpp"
#include "api/dashboard.hpp"
#include "api/evidence/logbook.hpp"
#include "api/query/parameters.hpp"
#include "cli/serve/retention.hpp"
#include "core/json.hpp"
#include "store/pruning.hpp"

namespace kw::cli {
namespace {

api::Response prune(Pipeline& pipeline, const api::Request& request) {
  const api::Parameters parameters(request.query);
  parameters.require_known({"before", "maxSize"});
  store::Retention retention;
  retention.before = parameters.get("before", parse_moment, retention.before);
  retention.max_bytes = parameters.get("maxSize", parse_size, retention.max_bytes);
  if (!retention.before && !retention.max_bytes) return api::status_response(400, "give before, maxSize or both");
  return {.body = to_json(Value::map({{"pruned", pipeline.prune(retention)}}))};
}

api::Response reanalyze(Pipeline& pipeline, const api::Request& /*request*/) {
  pipeline.reanalyze();
  return api::status_response(200, "reanalyzed with the rules that serve has loaded");
}

api::Response triage(const std::string& db, Pipeline& pipeline, const api::Request& request) {
  const std::optional<Value> body = try_parse_json(request.body);
  if (!body || !body->is_map()) return api::status_response(400, "the body is not a JSON object");
  const api::Decision decision(*body, store::Reader(db).db());
  Value answer;
  pipeline.write([&](store::Writer& writer) { answer = decision.record(writer.db()); });
  return {.body = to_json(answer)};
}

}  // namespace

Site::Site(const PipelineOptions& options, Pipeline& pipeline)
    : pipeline_(pipeline),
      rules_(options.rules),
      routes_({options.db, options.identities, [this] { return rule_set(); }}) {
  routes_.add("POST", "prune", std::bind_front(prune, std::ref(pipeline)));
  routes_.add("POST", "triage", std::bind_front(triage, options.db, std::ref(pipeline)));
  routes_.add("POST", "reanalyze", std::bind_front(reanalyze, std::ref(pipeline)));
}

void Site::set_rules(std::shared_ptr<const rules::Rules> rules) {
  pipeline_.set_rules(rules);
  const std::scoped_lock lock(mutex_);
  rules_ = std::move(rules);
}

std::shared_ptr<const rules::RuleSet> Site::rule_set() {
  const std::scoped_lock lock(mutex_);
  return std::dynamic_pointer_cast<const rules::RuleSet>(rules_);
}

std::variant<api::Response, api::Route> Site::route(const api::Head& head, const Access& access) {
  const api::Request& request = head.request;
  if (!request.path.starts_with(api::api_prefix)) return api::dashboard(request);
  const bool writes = request.method != "GET";
  const bool allowed = writes ? access.admin : access.read;
  request_log_.note(head, allowed);
  if (!allowed) return refusal(access, writes ? "admin" : "read");
  return api::query_route(request, [this](const api::Request& whole) { return routes_.handle(whole); });
}

}  // namespace kw::cli
