#pragma once

#include <list>
#include <optional>
#include <vector>

#include "cli/command.hpp"
#include "cli/serve/listener.hpp"
#include "cli/serve/metered_sink.hpp"
#include "ingest/follow.hpp"
#include "ingest/kafka_consumer.hpp"

namespace kw::cli {

// The sources that `serve` reads by itself: followed files and a Kafka topic. They run for as long as this lives.
class Sources {
 public:
  // Throws Error.
  Sources(const Arguments& arguments, const ingest::Options& options, Sink& sink, Metrics& metrics);

  // For /readyz. An outage at a source is shown there, but the API and the webhook are ready all the same.
  std::vector<Check> checks() const;
  // Brings the metrics up to date.
  void poll();

 private:
  Metrics& metrics_;
  std::string topic_;
  std::optional<MeteredSink> file_sink_, kafka_sink_;
  std::list<ingest::Follower> followers_;
  std::optional<ingest::KafkaConsumer> consumer_;
};

}  // namespace kw::cli
