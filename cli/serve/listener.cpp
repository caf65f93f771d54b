#include "cli/serve/listener.hpp"

#include <algorithm>

#include "cli/serve/process.hpp"
#include "cli/setup/certificates.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/log.hpp"

namespace kw::cli {
namespace {

constexpr const char* plain_text = "text/plain; charset=utf-8";

bool is_probe(std::string_view path) {
  return path == "/livez" || path == "/healthz" || path == "/readyz" || path == "/metrics";
}

// Anyone may ask, so causes go to the log alone.
api::Response readiness(const std::vector<Check>& checks, bool verbose) {
  std::string lines;
  bool ready = true;
  for (const Check& check : checks) {
    const bool fine = check.passes();
    lines += fmt::format("[{}]{} {}\n", fine ? '+' : '-', check.name, fine ? "ok" : "failed: see the log");
    ready = ready && (fine || !check.required);
  }
  const std::string verdict = ready ? "ok\n" : "not ready\n";
  return {
      .status = ready ? 200 : 503, .content_type = plain_text, .body = verbose || !ready ? lines + verdict : verdict};
}

}  // namespace

std::string token_file(const Arguments& arguments, const std::string& role) {
  if (arguments.has(role + "-token-file")) return arguments.text(role + "-token-file");
  std::string path = fmt::format("{}.{}-token", arguments.text("db"), role);
  read_or_create_secret(path);
  return path;
}

Listener::Listener(const Arguments& arguments, Metrics& metrics)
    : metrics_(metrics),
      tls_{arguments.text("tls-cert-file"), arguments.text("tls-key-file"), arguments.text("client-ca-file")},
      server_(arguments.text("listen")) {
  if (tls_.certificate.empty() != tls_.key.empty()) throw Error("--tls-cert-file and --tls-key-file go together");
  if (!tls_.certificate.empty()) {
    load_certificate();
    reloaders_.emplace_back(
        "certificate", [this] { return std::vector{tls_.certificate, tls_.key, tls_.client_ca}; },
        [this] { load_certificate(); }, metrics);
  } else if (!tls_.client_ca.empty()) {
    throw Error("--client-ca-file needs --tls-cert-file and --tls-key-file");
  } else if (!server_.is_loopback() && !arguments.has("behind-proxy")) {
    throw Error(
        "{} is open to other machines, so it needs TLS: pass --tls-cert-file and --tls-key-file ('kubewitness setup' "
        "makes them), or --behind-proxy if a proxy does TLS",
        arguments.text("listen"));
  }
}

void Listener::load_certificate() {
  server_.use_tls(tls_);
  const Time expiry = expiry_of(read_file(tls_.certificate));
  metrics_.certificate_expiry.Add({}).Set(static_cast<double>(expiry) / one_second);
  if (expiry < now() + 30 * one_day) log::warning("{} is valid only until {}", tls_.certificate, format_time(expiry));
}

void Listener::run(const Service& service, const std::function<void(bool reload)>& tick) {
  Credentials& credentials = service.credentials;
  reloaders_.emplace_back("tokens", [&] { return credentials.paths(); }, [&] { credentials.load(); }, metrics_);
  const auto route = [&](const api::Head& head) -> std::variant<api::Response, api::Route> {
    if (std::optional<api::Response> response = probe(head.request, service.checks)) return std::move(*response);
    const Access access = credentials.check(head);
    return Webhook::takes(head.request.path) ? service.webhook.route(head, access) : service.other_routes(head, access);
  };
  server_.start(route, std::bind_front(&Listener::observe, this));
  log::info("listening on {}", url());
  run_until_stopped([&](bool reload) {
    for (Reloader& reloader : reloaders_) reloader.poll(reload);
    tick(reload);
  });
  server_.stop();
}

std::optional<api::Response> Listener::probe(const api::Request& request, const std::vector<Check>& checks) {
  if (!is_probe(request.path)) return {};
  if (request.method != "GET") return api::method_not_allowed("GET, HEAD");
  if (request.path == "/readyz") {
    return readiness(checks,
                     std::ranges::any_of(request.query, [](const auto& pair) { return pair.first == "verbose"; }));
  }
  if (request.path != "/metrics") return api::Response{.content_type = plain_text, .body = "ok\n"};
  metrics_.connections.Add({}).Set(static_cast<double>(server_.connections()));
  metrics_.buffered_bytes.Add({}).Set(static_cast<double>(server_.buffered_bytes()));
  return api::Response{.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = metrics_.text()};
}

void Listener::observe(const api::Head& head, int status, double seconds) {
  const std::string& path = head.request.path;
  if (is_probe(path)) return;
  const std::string route = Webhook::takes(path) ? "audit" : path.starts_with("/api/") ? "api" : "other";
  metrics_.requests.Add({{"route", route}, {"code", std::to_string(status)}}).Increment();
  Metrics::timing(metrics_.request_seconds, {{"route", route}}).Observe(seconds);
}

}  // namespace kw::cli
