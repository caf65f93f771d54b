#pragma once

#include <string>
#include <variant>

#include "api/http_server.hpp"
#include "cli/pipeline.hpp"
#include "cli/serve/credentials.hpp"

namespace kw::cli {

// What `serve` offers besides the webhook and the probes: the API and the dashboard. Thread-safe.
class Site {
 public:
  Site(std::string db, Pipeline& pipeline);

  // A GET under /api/v1 needs the read token, and any other method the admin token.
  std::variant<api::Response, api::Route> route(const api::Head& head, const Access& access);

 private:
  api::Response answer(const api::Request& request);

  std::string db_;
  Pipeline& pipeline_;
};

}  // namespace kw::cli
