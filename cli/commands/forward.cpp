#include "cli/commands/commands.hpp"
#include "cli/pipeline.hpp"
#include "cli/serve/kafka_sink.hpp"
#include "cli/serve/listener.hpp"
#include "cli/serve/metered_sink.hpp"
#include "cli/serve/options.hpp"
#include "cli/serve/process.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/log.hpp"

namespace kw::cli {
namespace {

// A replica that clusters reach by certificate or by their own tokens then needs no place to write.
std::string ingest_token_file(const Arguments& arguments) {
  const bool has_other_credentials = arguments.has("client-ca-file") || arguments.has("cluster-tokens-dir");
  return has_other_credentials ? arguments.text("ingest-token-file") : token_file(arguments, "ingest");
}

bool reaches_brokers(KafkaSink& kafka) {
  try {
    kafka.check();
    return true;
  } catch (const Error& error) {
    log::warning("kafka: {}; will keep trying", error.what());
    return false;
  }
}

int run_forward(const Arguments& given) {
  const Arguments arguments = with_settings(given);
  if (!arguments.has("kafka-topic")) throw Error("forward needs --kafka-brokers and --kafka-topic");
  become_service(arguments.text("log-format"));

  Metrics metrics;
  Listener listener(arguments, metrics);
  Credentials credentials({.ingest = ingest_token_file(arguments), .clusters = arguments.text("cluster-tokens-dir")});
  KafkaSink kafka(kafka_settings(arguments));
  MeteredSink sink(kafka, "webhook", metrics);
  const std::string key =
      arguments.has("key-file") ? read_secret(arguments.text("key-file")) : redaction_key(arguments.text("db"));
  Webhook webhook({key, arguments.text("cluster")}, sink);
  prometheus::Gauge& kafka_up = metrics.kafka_up.Add({});

  const Listener::Service service{.credentials = credentials,
                                  .webhook = webhook,
                                  .checks = {{"kafka", [&] { return kafka_up.Value() > 0; }}},
                                  .other_routes = [](const api::Head&, const Access&) {
                                    return api::status_response(
                                        404, "forward takes events at POST /audit, and keeps none to query");
                                  }};
  if (!credentials.files().ingest.empty()) log::info("the ingest token is in {}", credentials.files().ingest);
  listener.run(service, [&](bool /*reload*/) { kafka_up.Set(reaches_brokers(kafka) ? 1 : 0); });
  return exit_ok;
}

}  // namespace

void add_forward_command(Commands& commands) {
  commands.push_back(
      {"forward", "Take the audit webhook, redact, and pass the events on to Kafka", forward_options(), run_forward});
}

}  // namespace kw::cli
