#pragma once

#include "core/delivery.hpp"
#include "ingest/kafka_producer.hpp"

namespace kw::cli {

// Produces each event as one message. A delivery that fails may have arrived in part, which is harmless: its sender
// repeats it, and the store drops duplicates.
class KafkaSink : public Sink {
 public:
  explicit KafkaSink(const ingest::KafkaSettings& settings);

  void prepare(Delivery& /*delivery*/) override {}
  void enqueue(Delivery delivery) override;
  std::optional<std::string> position(const std::string& /*source*/) override { return {}; }

  // Throws Error unless the brokers answer for the topic.
  void check() { producer_.check(); }

 private:
  ingest::KafkaProducer producer_;
};

}  // namespace kw::cli
