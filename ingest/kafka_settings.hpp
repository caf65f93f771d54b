#pragma once

#include <map>
#include <string>

namespace kw::ingest {

// How to reach one topic.
struct KafkaSettings {
  std::string brokers;
  std::string topic;
  std::map<std::string, std::string> properties;  // librdkafka's own, which replace our defaults
};

// Headers on the messages that `forward` produces.
constexpr const char* kafka_cluster_header = "kubewitness-cluster";
constexpr const char* kafka_quarantine_header = "kubewitness-quarantined";  // the value is a record, not an event

}  // namespace kw::ingest
