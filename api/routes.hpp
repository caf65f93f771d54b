#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "api/http.hpp"
#include "api/query/backend.hpp"

namespace kw::api {

constexpr std::string_view api_prefix = "/api/v1/";

// Everything under /api/v1/. It checks no token: the server does, before it calls `handle`.
class Routes {
 public:
  // A handler may throw: StatusError (api/query/parameters.hpp) gives its status, a query's time limit gives 504,
  // and anything else 500.
  using Handler = std::function<Response(const Request&)>;

  // With a route for each of all_queries(), and for the OpenAPI document.
  explicit Routes(const Backend& backend);

  // `pattern` follows /api/v1/, as in "violations/{id}/triage". The handler finds the part in braces among the
  // request's query parameters. Of two routes that match, the one added later wins. Not thread-safe.
  void add(std::string method, std::string_view pattern, Handler handler);

  // Blocks until it has the answer, and never throws. Thread-safe.
  Response handle(const Request& request) const;

 private:
  struct Route {
    std::string method;
    std::string prefix, parameter, suffix;
    Handler handler;

    bool matches(std::string_view path) const;
  };

  std::vector<Route> routes_;
};

}  // namespace kw::api
