#include "ingest/kafka_bookmark.hpp"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "core/error.hpp"
#include "core/hash.hpp"

namespace kw::ingest {
namespace {

// With the length and the timestamp, a message's start is enough to tell it from any other.
constexpr size_t fingerprinted_bytes = 240;

// The database holds the offsets, in the same transaction as the events. The client may never move them by itself.
const KafkaProperties required_of_consumers = {
    {"enable.auto.commit", "false"},
    {"enable.auto.offset.store", "false"},
    {"auto.offset.reset", "error"},
    {"enable.partition.eof", "true"},
};

KafkaPointer<rd_kafka_topic_partition_list_t> list_of(const std::string& topic, int partition, int64_t offset) {
  KafkaPointer<rd_kafka_topic_partition_list_t> list(rd_kafka_topic_partition_list_new(1));
  rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition)->offset = offset;
  return list;
}

void require_assigned(rd_kafka_error_t* outcome) {
  const KafkaPointer<rd_kafka_error_t> error(outcome);
  if (error) throw Error("cannot change partitions: {}", rd_kafka_error_string(error.get()));
}

}  // namespace

Bookmark Bookmark::after(const rd_kafka_message_t& message) {
  const std::string_view value(static_cast<const char*>(message.payload), message.len);
  return {message.offset + 1, quick_hash(value.substr(0, fingerprinted_bytes),
                                         value.size() ^ rd_kafka_message_timestamp(&message, nullptr))};
}

std::optional<Bookmark> Bookmark::parse(const std::string& position) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(position, ' ');
  Bookmark bookmark;
  if (!absl::SimpleAtoi(parts.first, &bookmark.next) || !absl::SimpleAtoi(parts.second, &bookmark.fingerprint))
    return {};
  return bookmark;
}

std::string Bookmark::to_string() const { return fmt::format("{} {}", next, fingerprint); }

KafkaPointer<rd_kafka_t> kafka_consumer(const KafkaSettings& settings, KafkaProperties defaults) {
  // The client wants a group's name even though it joins none.
  defaults.insert({{"group.id", "kubewitness"}, {"check.crcs", "true"}, {"socket.timeout.ms", "15000"}});
  auto client = kafka_client(RD_KAFKA_CONSUMER, kafka_conf(settings, std::move(defaults), required_of_consumers));
  rd_kafka_poll_set_consumer(client.get());
  return client;
}

void start_fetching(rd_kafka_t* client, const std::string& topic, int partition, int64_t offset) {
  require_assigned(rd_kafka_incremental_assign(client, list_of(topic, partition, offset).get()));
}

void stop_fetching(rd_kafka_t* client, const std::string& topic, int partition) {
  require_assigned(rd_kafka_incremental_unassign(client, list_of(topic, partition, RD_KAFKA_OFFSET_INVALID).get()));
}

PartitionProbe::PartitionProbe(const KafkaSettings& settings)
    : topic_(settings.topic),
      client_(kafka_consumer(settings, {{"queued.min.messages", "1"},
                                        {"fetch.message.max.bytes", "1024"},  // brokers send a whole batch anyway
                                        {"fetch.wait.max.ms", "10"},
                                        {"log_level", "2"}})) {}

int PartitionProbe::partitions() {
  // Only errors can be waiting, and the consumer reports the same ones.
  while (KafkaPointer<rd_kafka_message_t>(rd_kafka_consumer_poll(client_.get(), 0))) continue;
  return count_partitions(client_.get(), topic_);
}

PartitionProbe::Range PartitionProbe::range(int partition) {
  Range range;
  const rd_kafka_resp_err_t error = rd_kafka_query_watermark_offsets(client_.get(), topic_.c_str(), partition,
                                                                     &range.low, &range.high, kafka_request_ms);
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    throw Error("cannot reach partition {} of {}: {}", partition, topic_, rd_kafka_err2str(error));
  }
  return range;
}

bool PartitionProbe::was_replaced(int partition, const Range& range, const Bookmark& bookmark) {
  if (range.high < bookmark.next) return true;
  if (bookmark.fingerprint == 0 || range.low >= bookmark.next) return false;
  start_fetching(client_.get(), topic_, partition, bookmark.next - 1);
  const KafkaPointer<rd_kafka_message_t> message(rd_kafka_consumer_poll(client_.get(), kafka_request_ms));
  stop_fetching(client_.get(), topic_, partition);
  if (!message || (message->err != RD_KAFKA_RESP_ERR_NO_ERROR && message->err != RD_KAFKA_RESP_ERR__PARTITION_EOF)) {
    throw Error("cannot read partition {} of {}: {}", partition, topic_,
                message ? rd_kafka_message_errstr(message.get()) : "no answer");
  }
  // A later offset means that compaction took our record, which proves nothing either way.
  return message->offset == bookmark.next - 1 && Bookmark::after(*message).fingerprint != bookmark.fingerprint;
}

}  // namespace kw::ingest
