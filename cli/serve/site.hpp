#pragma once

#include <memory>
#include <mutex>
#include <variant>

#include "api/http_server.hpp"
#include "api/routes.hpp"
#include "cli/pipeline.hpp"
#include "cli/serve/credentials.hpp"
#include "cli/serve/request_log.hpp"

namespace kw::cli {

// What `serve` offers besides the webhook and the probes: the API and the dashboard. Thread-safe.
class Site {
 public:
  // `options` are those of `pipeline`.
  Site(const PipelineOptions& options, Pipeline& pipeline);

  // For the pipeline and the API alike.
  void set_rules(std::shared_ptr<const rules::Rules> rules);

  // A GET under /api/v1 needs the read token, and any other method the admin token.
  std::variant<api::Response, api::Route> route(const api::Head& head, const Access& access);

  // Call it every second or so.
  void poll() { request_log_.poll(); }

 private:
  std::shared_ptr<const rules::RuleSet> rule_set();

  Pipeline& pipeline_;
  RequestLog request_log_{pipeline_};
  std::mutex mutex_;
  std::shared_ptr<const rules::Rules> rules_;
  api::Routes routes_;
};

}  // namespace kw::cli
