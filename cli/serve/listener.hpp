#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "api/http_server.hpp"
#include "cli/command.hpp"
#include "cli/serve/credentials.hpp"
#include "cli/serve/metrics.hpp"
#include "cli/serve/reloader.hpp"
#include "cli/serve/webhook.hpp"

namespace kw::cli {

// One line of /readyz.
struct Check {
  std::string name;
  std::function<bool()> passes;  // it may not block
  bool required = true;          // otherwise it is only shown
};

// The file of --ROLE-token-file, or else <db>.ROLE-token, which is made if it is missing.
std::string token_file(const Arguments& arguments, const std::string& role);

// The port that `serve` and `forward` listen on: TLS, credentials, the webhook, probes and metrics.
class Listener {
 public:
  struct Service {
    Credentials& credentials;
    Webhook& webhook;
    std::vector<Check> checks;
    std::function<std::variant<api::Response, api::Route>(const api::Head&, const Access&)> other_routes;
  };

  // Binds the address. Throws Error, also for plain HTTP off loopback.
  Listener(const Arguments& arguments, Metrics& metrics);

  // Serves until SIGTERM or SIGINT, and returns once every request under way has its answer.
  // Meanwhile it calls `tick` each second, with whether a SIGHUP asked for a reload.
  void run(const Service& service, const std::function<void(bool reload)>& tick);

  std::string url() const { return (tls_.certificate.empty() ? "http://" : "https://") + server_.address(); }

 private:
  void load_certificate();
  std::optional<api::Response> probe(const api::Request& request, const std::vector<Check>& checks);
  void observe(const api::Head& head, int status, double seconds);

  Metrics& metrics_;
  api::TlsFiles tls_;
  std::vector<Reloader> reloaders_;
  api::Server server_;
};

}  // namespace kw::cli
