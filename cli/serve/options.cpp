#include "cli/serve/options.hpp"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "cli/analysis_options.hpp"
#include "cli/serve/section.hpp"
#include "core/cluster_name.hpp"
#include "core/error.hpp"

namespace kw::cli {
namespace {

using Options = std::vector<Option>;
using Takes = Option::Takes;

const Options listener_options = {
    {"--listen", "HOST:PORT; port 0 picks a free one (default 127.0.0.1:8080)"},
    {"--tls-cert-file", "The server's PEM certificate and chain; reloaded when it changes"},
    {"--tls-key-file", "Its private key"},
    {"--client-ca-file", "Accept events from client certificates of this authority, for the cluster in their CN"},
    {"--behind-proxy", "Allow plain HTTP off loopback, because a proxy or mesh does TLS", Takes::nothing},
    {"--ingest-token-file", "Tokens that may send events, one a line (default: made beside the database)"},
    {"--cluster-tokens-dir", "A folder of token files, each named after the one cluster that it may send for"},
    {"--cluster", "The cluster of events that name none (default: the envelope's, or 'default')"},
    {"--log-format", "text or json (default text)"},
};

const Options store_options = {
    {"--read-token-file", "Tokens that may read the API (default: made beside the database)"},
    {"--admin-token-file", "Tokens that may also triage, prune and reanalyze (default: made beside the database)"},
    {"--follow", "A log file to tail through rotation", Takes::many},
};

const Options topic_options = {
    {"--kafka-brokers", "HOST:PORT, separated by commas", Takes::many},
    {"--kafka-topic", "The topic of audit events"},
};

const Options share_options = {
    {"--kafka-shard", "I/N: read the partitions whose number modulo N is I"},
    {"--kafka-partitions", "Read only these partitions, separated by commas", Takes::many},
};

const Option key_option = {"--key-file", "The secret that marks redacted values; replicas share it (default <db>.key)"};
const Option property_option = {"--kafka-property", "NAME=VALUE, for librdkafka", Takes::many};
const std::vector<std::string_view> other_kafka_keys = {"tls", "sasl", "properties"};

Options joined(std::initializer_list<Options> groups) {
  Options all;
  for (const Options& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

std::map<std::string, std::string> security_properties(const Section& kafka) {
  std::map<std::string, std::string> properties;
  const bool uses_tls = kafka["tls"].is_bool() ? kafka["tls"].as_bool() : kafka.has("tls") || kafka.has("sasl");
  if (uses_tls) properties["security.protocol"] = "ssl";
  if (!kafka["tls"].is_bool()) {
    const Section tls = kafka.section("tls", {"caFile", "certFile", "keyFile"});
    if (tls.has("caFile")) properties["ssl.ca.location"] = tls.text("caFile");
    if (tls.has("certFile")) properties["ssl.certificate.location"] = tls.text("certFile");
    if (tls.has("keyFile")) properties["ssl.key.location"] = tls.text("keyFile");
  }
  if (kafka.has("sasl")) {
    const Section sasl = kafka.section("sasl", {"mechanism", "username", "passwordFile"});
    properties["security.protocol"] = uses_tls ? "sasl_ssl" : "sasl_plaintext";
    properties["sasl.mechanisms"] = sasl.has("mechanism") ? sasl.text("mechanism") : "PLAIN";
    properties["sasl.username"] = sasl.text("username");
    properties["sasl.password"] = sasl.secret("passwordFile");
  }
  return properties;
}

}  // namespace

Options serve_options() {
  return joined({listener_options, store_options, topic_options, share_options, {property_option, rules_option()}});
}

Options forward_options() { return joined({listener_options, topic_options, {property_option, key_option}}); }

Arguments with_settings(const Arguments& given) {
  Arguments arguments = given;
  fill_from_config(arguments, "serve", joined({listener_options, store_options, {key_option}}));
  fill_from_config(arguments, "kafka", joined({topic_options, share_options}), other_kafka_keys);
  if (!arguments.has("listen")) arguments.values["listen"] = {"127.0.0.1:8080"};
  if (arguments.has("cluster")) require_cluster_name(arguments.text("cluster"));
  if (arguments.has("kafka-topic") && !arguments.has("kafka-brokers"))
    throw Error("--kafka-topic needs --kafka-brokers");
  return arguments;
}

ingest::KafkaSettings kafka_settings(const Arguments& arguments) {
  Arguments unused = arguments;
  const Section kafka = fill_from_config(unused, "kafka", joined({topic_options, share_options}), other_kafka_keys);
  ingest::KafkaSettings settings{absl::StrJoin(arguments.all("kafka-brokers"), ","), arguments.text("kafka-topic"),
                                 kafka.text_map("properties")};
  settings.properties.merge(security_properties(kafka));
  for (const std::string& property : arguments.all("kafka-property")) {
    const size_t equals = property.find('=');
    if (equals == std::string::npos) throw Error("--kafka-property: write it as NAME=VALUE");
    settings.properties[property.substr(0, equals)] = property.substr(equals + 1);
  }
  return settings;
}

ingest::KafkaShare kafka_share(const Arguments& arguments) {
  ingest::KafkaShare share;
  if (arguments.has("kafka-shard")) {
    const std::vector<std::string> parts = absl::StrSplit(arguments.text("kafka-shard"), '/');
    if (parts.size() != 2 || !absl::SimpleAtoi(parts[0], &share.index) || !absl::SimpleAtoi(parts[1], &share.of) ||
        share.index < 0 || share.index >= share.of) {
      throw Error("--kafka-shard: '{}' is not I/N with I below N, such as 0/3", arguments.text("kafka-shard"));
    }
  }
  const std::string listed = absl::StrJoin(arguments.all("kafka-partitions"), ",");
  for (const absl::string_view item : absl::StrSplit(listed, ',', absl::SkipEmpty())) {
    int partition = -1;
    if (!absl::SimpleAtoi(item, &partition) || partition < 0) {
      throw Error("--kafka-partitions: '{}' is not a partition's number", std::string(item));
    }
    share.partitions.insert(partition);
  }
  return share;
}

}  // namespace kw::cli
