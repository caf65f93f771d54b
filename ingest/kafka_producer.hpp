#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/kafka_settings.hpp"

namespace kw::ingest {

struct KafkaMessage {
  std::string_view cluster;  // the key, so that a cluster stays on one partition
  std::string_view value;
  bool quarantined = false;
};

// Produces to one topic, acknowledged by all in-sync replicas. Thread-safe.
class KafkaProducer {
 public:
  // Gives a shorter stand-in for a value that the brokers find too large, or nothing if there is none.
  using Shorten = std::function<std::optional<std::string>(std::string_view value)>;
  // `error` is empty if the brokers have every message.
  using Done = std::function<void(const std::string& error)>;

  // Throws Error on a bad property. Brokers that are down are not an error here.
  explicit KafkaProducer(const KafkaSettings& settings, Shorten shorten = {});
  // Fails what is still under way.
  ~KafkaProducer();

  // Copies the messages, and blocks while the queue is full. `done` is called once, within about 20 s.
  void produce(const std::vector<KafkaMessage>& messages, Done done);

  // Asks the brokers for the topic. Throws Error with what is wrong.
  void check();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kw::ingest
