#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "core/delivery.hpp"
#include "ingest/kafka_settings.hpp"
#include "ingest/options.hpp"

namespace kw::ingest {

// Which partitions of a topic one process reads. The default is all of them.
struct KafkaShare {
  int index = 0;  // those whose number leaves this remainder when divided by `of`, also when they are added later
  int of = 1;
  std::set<int> partitions;  // if not empty, only these

  bool owns(int partition) const {
    return partition % of == index && (partitions.empty() || partitions.contains(partition));
  }
};

struct KafkaProgress {
  std::string problem;         // empty while the brokers answer
  std::map<int, int64_t> lag;  // messages not yet read, by partition
};

// Reads a topic into a sink, on a thread of its own. Offsets are the sink's positions, so they commit with the events.
// It outlasts broker outages and failed deliveries. Offsets that it can never read become a SourceGap.
class KafkaConsumer {
 public:
  // Throws Error on a bad property. Brokers that are down are not an error here.
  KafkaConsumer(const KafkaSettings& settings, const KafkaShare& share, const Options& options, Sink& sink);
  // Enqueues what it has read, so `sink` must still be running.
  ~KafkaConsumer();

  // Thread-safe.
  KafkaProgress progress() const;

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

// A quarantined record as the value of a message that has the quarantine header.
std::string to_message(const Quarantined& record);

}  // namespace kw::ingest
