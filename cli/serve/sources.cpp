#include "cli/serve/sources.hpp"

#include "cli/serve/options.hpp"

namespace kw::cli {

Sources::Sources(const Arguments& arguments, const ingest::Options& options, Sink& sink, Metrics& metrics)
    : metrics_(metrics), topic_(arguments.text("kafka-topic")) {
  if (arguments.has("follow")) file_sink_.emplace(sink, "follow", metrics);
  for (const std::string& path : arguments.all("follow")) followers_.emplace_back(path, options, *file_sink_);
  if (topic_.empty()) return;
  consumer_.emplace(kafka_settings(arguments), kafka_share(arguments), options,
                    kafka_sink_.emplace(sink, "kafka", metrics));
}

std::vector<Check> Sources::checks() const {
  if (!consumer_) return {};
  return {{"kafka", [&consumer = *consumer_] { return consumer.progress().problem.empty(); }, /*required=*/false}};
}

void Sources::poll() {
  if (!consumer_) return;
  const ingest::KafkaProgress progress = consumer_->progress();
  metrics_.kafka_up.Add({}).Set(progress.problem.empty() ? 1 : 0);
  for (const auto& [partition, lag] : progress.lag) {
    metrics_.kafka_lag.Add({{"topic", topic_}, {"partition", std::to_string(partition)}}).Set(static_cast<double>(lag));
  }
}

}  // namespace kw::cli
