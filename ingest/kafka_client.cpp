#include "ingest/kafka_client.hpp"

#include <syslog.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/log.hpp"

namespace kw::ingest {
namespace {

const KafkaProperties common_defaults = {
    {"client.id", "kubewitness"},
    // Load balancers, such as that of Event Hubs, drop connections that idle for four minutes.
    {"socket.keepalive.enable", "true"},
    {"metadata.max.age.ms", "180000"},
    {"connections.max.idle.ms", "180000"},
    {"reconnect.backoff.max.ms", "2000"},
    {"log.thread.name", "false"},
};

void log_line(const rd_kafka_t* /*client*/, int level, const char* facility, const char* text) {
  // Each client gets all of the user's properties, also those that are meant for the other kind.
  if (std::string_view(facility) == "CONFWARN") return;
  level <= LOG_WARNING ? log::warning("kafka: {}", text) : log::info("kafka: {}", text);
}

// Errors that matter come back from the call or with the message that they concern, and the rest are logged too.
void ignore_error(rd_kafka_t* /*client*/, int /*error*/, const char* /*reason*/, void* /*opaque*/) {}

// The brokers' answer, "invalid credentials", would send the user looking in the wrong place.
void warn_of_scram(const KafkaProperties& properties) {
  constexpr int first_with_correct_nonce = 0x020601ff;
  const auto is_scram = [](const auto& property) {
    return property.first.starts_with("sasl.mechanism") && property.second.starts_with("SCRAM");
  };
  if (rd_kafka_version() >= first_with_correct_nonce || std::ranges::none_of(properties, is_scram)) return;
  log::warning(
      "Kafka 4 refuses the SCRAM of librdkafka {}: there, use PLAIN over TLS, a client certificate or a build "
      "with librdkafka 2.6.1",
      rd_kafka_version_str());
}

}  // namespace

KafkaPointer<rd_kafka_conf_t> kafka_conf(const KafkaSettings& settings, KafkaProperties defaults,
                                         const KafkaProperties& required) {
  KafkaProperties properties = settings.properties;
  for (const auto& [name, value] : required) {
    if (properties.emplace(name, value).first->second != value) {
      throw Error("the Kafka property {} must stay '{}', or events could be lost", name, value);
    }
  }
  properties.merge(defaults);
  properties.insert(common_defaults.begin(), common_defaults.end());
  properties["bootstrap.servers"] = settings.brokers;

  warn_of_scram(properties);

  KafkaPointer<rd_kafka_conf_t> conf(rd_kafka_conf_new());
  char cause[512];
  for (const auto& [name, value] : properties) {
    if (rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), cause, sizeof cause) != RD_KAFKA_CONF_OK) {
      throw Error("Kafka properties: {}", cause);
    }
  }
  rd_kafka_conf_set_log_cb(conf.get(), log_line);
  rd_kafka_conf_set_error_cb(conf.get(), ignore_error);
  return conf;
}

KafkaPointer<rd_kafka_t> kafka_client(rd_kafka_type_t type, KafkaPointer<rd_kafka_conf_t> conf) {
  char cause[512];
  KafkaPointer<rd_kafka_t> client(rd_kafka_new(type, conf.get(), cause, sizeof cause));
  if (!client) throw Error("cannot set up the Kafka client: {}", cause);
  std::ignore = conf.release();  // the client owns it now
  return client;
}

int count_partitions(rd_kafka_t* client, const std::string& topic) {
  const KafkaPointer<rd_kafka_topic_t> handle(rd_kafka_topic_new(client, topic.c_str(), nullptr));
  if (!handle) throw Error("'{}' is not a Kafka topic's name", topic);
  const rd_kafka_metadata_t* answer = nullptr;
  rd_kafka_resp_err_t error = rd_kafka_metadata(client, 0, handle.get(), &answer, kafka_request_ms);
  const KafkaPointer<const rd_kafka_metadata_t> metadata(answer);
  if (metadata) error = metadata->topic_cnt == 1 ? metadata->topics[0].err : RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC;
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) throw Error("cannot reach topic {}: {}", topic, rd_kafka_err2str(error));
  return metadata->topics[0].partition_cnt;
}

}  // namespace kw::ingest
