#include "api/routes.hpp"

#include "api/pages/documents.hpp"
#include "api/query/queries.hpp"
#include "core/asset.hpp"
#include "core/json.hpp"
#include "core/log.hpp"
#include "core/yaml.hpp"
#include "store/sql.hpp"

namespace kw::assets {
std::vector<Asset> openapi();
}

namespace kw::api {
namespace {

// An answer is built in memory. A list that would be longer ends here, with a token to continue it.
constexpr size_t max_page_bytes = 16 << 20;

Response answer(const Query& query, const Backend& backend, const Request& request) {
  std::string items;
  const Value result = query.run(backend, Parameters(request.query), [&](const Item& item) {
    items.append(items.empty() ? "" : ",").append(item.json());
    return items.size() < max_page_bytes;
  });
  if (!query.is_list) return {.body = to_json(result)};
  return {.body = fmt::format(R"({{"items":[{}],"metadata":{}}})", items, to_json(result))};
}

Response guarded(const Routes::Handler& handler, const Request& request) {
  try {
    return handler(request);
  } catch (const StatusError& error) {
    return status_response(error.status, error.what());
  } catch (const store::TimedOut& error) {
    return status_response(504, error.what());
  } catch (const std::exception& error) {
    log::error("{} {}: {}", request.method, request.path, error.what());
    return status_response(500, error.what());
  }
}

}  // namespace

Routes::Routes(const Backend& backend) {
  for (const Query& query : all_queries()) {
    add("GET", query.name, [&query, backend](const Request& request) { return answer(query, backend, request); });
  }
  add("GET", "reports/{framework}", std::bind_front(report_response, backend));
  const Asset document = assets::openapi().front();
  add("GET", "openapi.yaml", [document](const Request&) {
    return Response{.content_type = "application/yaml", .body = std::string(document.content)};
  });
  add("GET", "openapi.json", [document](const Request&) {
    return Response{.body = to_json(parse_yaml(document.content, document.name).front())};
  });
}

void Routes::add(std::string method, std::string_view pattern, Handler handler) {
  const size_t open = pattern.find('{'), close = pattern.find('}');
  Route route{.method = std::move(method),
              .prefix = std::string(api_prefix).append(pattern.substr(0, open)),
              .handler = std::move(handler)};
  if (open != std::string_view::npos) {
    route.parameter = pattern.substr(open + 1, close - open - 1);
    route.suffix = pattern.substr(close + 1);
  }
  routes_.push_back(std::move(route));
}

// A parameter may hold slashes: users' names do.
bool Routes::Route::matches(std::string_view path) const {
  if (parameter.empty()) return path == prefix;
  return path.size() > prefix.size() + suffix.size() && path.starts_with(prefix) && path.ends_with(suffix);
}

Response Routes::handle(const Request& request) const {
  std::string allowed;
  for (auto route = routes_.rbegin(); route != routes_.rend(); ++route) {
    if (!route->matches(request.path)) continue;
    if (route->method != request.method) {
      allowed.append(allowed.empty() ? "" : ", ").append(route->method);
      continue;
    }
    Request routed = request;
    if (!route->parameter.empty()) {
      const size_t length = request.path.size() - route->prefix.size() - route->suffix.size();
      routed.query.emplace_back(route->parameter, request.path.substr(route->prefix.size(), length));
    }
    return guarded(route->handler, routed);
  }
  if (allowed.empty()) return status_response(404, "there is no such route; /api/v1/openapi.yaml lists them");
  Response refusal = status_response(405, fmt::format("this route takes {}", allowed));
  refusal.headers.emplace_back("Allow", allowed);
  return refusal;
}

}  // namespace kw::api
