#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ingest/kafka_client.hpp"

// Where we stand in a partition, and whether that place still exists. Private to the Kafka consumer.
namespace kw::ingest {

struct Bookmark {
  int64_t next = 0;
  // Of the record before `next`, or 0. Offsets alone cannot tell a topic from one that was made again and refilled.
  uint64_t fingerprint = 0;

  static Bookmark after(const rd_kafka_message_t& message);
  static std::optional<Bookmark> parse(const std::string& position);
  std::string to_string() const;
};

KafkaPointer<rd_kafka_t> kafka_consumer(const KafkaSettings& settings, KafkaProperties defaults);

// Both throw Error.
void start_fetching(rd_kafka_t* client, const std::string& topic, int partition, int64_t offset);
void stop_fetching(rd_kafka_t* client, const std::string& topic, int partition);

// Looks at partitions over a connection of its own, which leaves the consumer's fetches alone.
// Every call asks the brokers, and throws Error if they do not answer.
class PartitionProbe {
 public:
  struct Range {
    int64_t low = 0;
    int64_t high = 0;  // one past the last
  };

  explicit PartitionProbe(const KafkaSettings& settings);

  int partitions();
  Range range(int partition);
  // Whether the partition no longer holds what we read up to `bookmark`: it was made again, or cut short.
  bool was_replaced(int partition, const Range& range, const Bookmark& bookmark);

 private:
  std::string topic_;
  KafkaPointer<rd_kafka_t> client_;
};

}  // namespace kw::ingest
