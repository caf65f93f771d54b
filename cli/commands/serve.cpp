#include <unistd.h>

#include <filesystem>
#include <list>

#include "analyzers/rules/rule_set.hpp"
#include "cli/alerts/outbox.hpp"
#include "cli/analysis_options.hpp"
#include "cli/commands/commands.hpp"
#include "cli/serve/options.hpp"
#include "cli/serve/process.hpp"
#include "cli/serve/retention.hpp"
#include "cli/serve/server_file.hpp"
#include "cli/serve/site.hpp"
#include "cli/serve/sources.hpp"
#include "cli/serve/store_meter.hpp"
#include "core/log.hpp"

namespace kw::cli {
namespace {

TokenFiles token_files(const Arguments& arguments) {
  return {token_file(arguments, "ingest"), token_file(arguments, "read"), token_file(arguments, "admin"),
          arguments.text("cluster-tokens-dir")};
}

// Logs are kept and widely read, so only a token of our own making is shown: on a terminal, or on its first start.
bool may_show_read_token(const Arguments& arguments) {
  if (arguments.has("read-token-file")) return false;
  return isatty(STDERR_FILENO) != 0 || !std::filesystem::exists(arguments.text("db") + ".read-token");
}

int run_serve(const Arguments& given) {
  const Arguments arguments = with_settings(given);
  const std::string db = arguments.text("db");
  if (given.has("kafka-brokers") && !arguments.has("kafka-topic")) throw Error("--kafka-brokers needs --kafka-topic");
  become_service(arguments.text("log-format"));

  RetentionPolicy retention(arguments.config["retention"]);
  std::vector<alerts::Receiver> receivers =
      alerts::load_receivers(arguments.config["alerts"], kafka_settings(arguments));
  Metrics metrics;
  Listener listener(arguments, metrics);
  const bool show_token = may_show_read_token(arguments);
  const PipelineOptions analysis = pipeline_options(arguments);
  Pipeline pipeline(analysis);
  Credentials credentials(token_files(arguments));
  Site site(analysis, pipeline);
  Reloader rule_reloader(
      "rules", [&] { return rules::rule_files(arguments.all("rules"), arguments.config["rules"]); },
      [&] { site.set_rules(pipeline_options(arguments).rules); }, metrics);
  StoreMeter meter(db, pipeline, metrics);
  std::list<alerts::Outbox> outboxes;
  for (alerts::Receiver& receiver : receivers) outboxes.emplace_back(std::move(receiver), db, pipeline, metrics);

  const ingest::Options options{redaction_key(db), arguments.text("cluster")};
  Sources sources(arguments, options, pipeline, metrics);
  MeteredSink webhook_sink(pipeline, "webhook", metrics);
  Webhook webhook(options, webhook_sink);
  std::vector<Check> checks = sources.checks();
  checks.push_back({"storage", [&] { return !webhook_sink.is_failing(); }});

  const TokenFiles& tokens = credentials.files();
  const ServerFile server_file(db, listener.url(), arguments.text("tls-cert-file"), tokens.admin);
  log::info("tokens: ingest in {}, read in {}, admin in {}", tokens.ingest, tokens.read, tokens.admin);
  log::info("dashboard: {}/{}", listener.url(), show_token ? "#token=" + read_tokens(tokens.read).front() : "");
  listener.run({credentials, webhook, std::move(checks), std::bind_front(&Site::route, &site)}, [&](bool reload) {
    rule_reloader.poll(reload);
    sources.poll();
    meter.poll();
    site.poll();
    retention.poll(pipeline, metrics);
  });
  return exit_ok;
}

}  // namespace

void add_serve_command(Commands& commands) {
  commands.push_back({"serve", "Take events from the webhook, Kafka or a growing log; serve the API and the dashboard",
                      serve_options(), run_serve});
}

}  // namespace kw::cli
