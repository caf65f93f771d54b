#include "cli/serve/site.hpp"

#include "cli/serve/retention.hpp"
#include "core/json.hpp"
#include "store/pruning.hpp"

namespace kw::cli {
namespace {

// POST /api/v1/prune?before=TIME&maxSize=SIZE
api::Response prune(const api::Request& request, Pipeline& pipeline) {
  store::Retention retention;
  for (const auto& [name, value] : request.query) {
    const bool understood = (name == "before" && (retention.before = parse_time(value))) ||
                            (name == "maxSize" && (retention.max_bytes = parse_size(value)));
    if (!understood) return api::status_response(400, fmt::format("cannot prune by {}={}", name, value));
  }
  if (request.query.empty()) return api::status_response(400, "give before (RFC 3339), maxSize or both");
  return {.body = to_json(Value::map({{"pruned", pipeline.prune(retention)}}))};
}

}  // namespace

Site::Site(std::string db, Pipeline& pipeline) : db_(std::move(db)), pipeline_(pipeline) {}

std::variant<api::Response, api::Route> Site::route(const api::Head& head, const Access& access) {
  const api::Request& request = head.request;
  if (!request.path.starts_with("/api/")) return api::status_response(404, "there is nothing at this path");
  const bool writes = request.method != "GET";
  if (!(writes ? access.admin : access.read)) return refusal(access, writes ? "admin" : "read");
  return api::query_route(request, [this](const api::Request& whole) { return answer(whole); });
}

// Runs on the query lane.
api::Response Site::answer(const api::Request& request) {
  if (request.method == "POST" && request.path == "/api/v1/prune") return prune(request, pipeline_);
  if (request.method == "POST" && request.path == "/api/v1/reanalyze") {
    pipeline_.reanalyze();
    return api::status_response(200, "reanalyzed with the rules that serve has loaded");
  }
  return api::status_response(404, "there is nothing at this path");
}

}  // namespace kw::cli
