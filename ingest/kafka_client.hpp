#pragma once

#include <librdkafka/rdkafka.h>

#include <memory>
#include <vector>

#include "ingest/kafka_settings.hpp"

// What the Kafka consumer and producer share. Private to them.
namespace kw::ingest {

struct KafkaDestroy {
  // We join no group, so there is nothing to leave, and waiting for a coordinator could hang.
  void operator()(rd_kafka_t* client) const { rd_kafka_destroy_flags(client, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE); }
  void operator()(rd_kafka_conf_t* conf) const { rd_kafka_conf_destroy(conf); }
  void operator()(rd_kafka_topic_t* topic) const { rd_kafka_topic_destroy(topic); }
  void operator()(rd_kafka_message_t* message) const { rd_kafka_message_destroy(message); }
  void operator()(rd_kafka_error_t* error) const { rd_kafka_error_destroy(error); }
  void operator()(rd_kafka_topic_partition_list_t* list) const { rd_kafka_topic_partition_list_destroy(list); }
  void operator()(const rd_kafka_metadata_t* metadata) const { rd_kafka_metadata_destroy(metadata); }
};

template <class Type>
using KafkaPointer = std::unique_ptr<Type, KafkaDestroy>;
using KafkaProperties = std::map<std::string, std::string>;

// How long a question to the brokers may take.
constexpr int kafka_request_ms = 3000;

// `defaults` give way to the user's properties. `required` are what our guarantees rest on: a different value is an
// Error, as is a property that librdkafka refuses.
KafkaPointer<rd_kafka_conf_t> kafka_conf(const KafkaSettings& settings, KafkaProperties defaults,
                                         const KafkaProperties& required);

KafkaPointer<rd_kafka_t> kafka_client(rd_kafka_type_t type, KafkaPointer<rd_kafka_conf_t> conf);

// Asks the brokers. Throws Error if they or the topic cannot be reached.
int count_partitions(rd_kafka_t* client, const std::string& topic);

}  // namespace kw::ingest
