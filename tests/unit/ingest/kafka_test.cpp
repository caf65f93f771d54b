// Errors that a real broker cannot be made to give. tests/e2e/test_kafka.py has the rest.
#include <gmock/gmock.h>

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

#include "core/error.hpp"
#include "ingest/kafka_client.hpp"
#include "ingest/kafka_consumer.hpp"
#include "ingest/kafka_producer.hpp"
//
#include <librdkafka/rdkafka_mock.h>

namespace kw::ingest {
namespace {

using testing::HasSubstr;

constexpr int16_t produce_request = 0;
constexpr int16_t fetch_request = 1;

// Fails its first delivery, and keeps the audit IDs of the others.
class FailsOnce : public Sink {
 public:
  void prepare(Delivery& /*delivery*/) override {}

  void enqueue(Delivery delivery) override {
    const std::scoped_lock lock(mutex_);
    *delivery.broken |= !std::exchange(has_failed_, true);
    if (*delivery.broken) return delivery.done({.error = "the disk is full"});
    for (const Event& event : delivery.batch.events) ids_ += event.audit_id;
    position_ = delivery.positions.at(0).position;
    changed_.notify_all();
  }

  std::optional<std::string> position(const std::string& /*source*/) override { return position_; }

  std::string wait_for(size_t count) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::minutes(2), [&] { return ids_.size() >= count; });
    return ids_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool has_failed_ = false;
  std::string ids_;
  std::optional<std::string> position_;
};

class Kafka : public testing::Test {
 protected:
  Kafka() { rd_kafka_mock_topic_create(cluster, "audit", 1, 1); }

  void fail_next(int16_t request, rd_kafka_resp_err_t error) const {
    rd_kafka_mock_push_request_errors(cluster, request, 1, error);
  }

  // Returns the error.
  static std::string produce(KafkaProducer& producer, char id) {
    const std::string event =
        fmt::format(R"({{"auditID":"{}","verb":"get","stageTimestamp":"2026-01-01T00:00:00Z"}})", id);
    const auto outcome = std::make_shared<std::promise<std::string>>();
    producer.produce({{"prod", event}}, [outcome](const std::string& error) { outcome->set_value(error); });
    return outcome->get_future().get();
  }

  KafkaPointer<rd_kafka_t> host =
      kafka_client(RD_KAFKA_PRODUCER, kafka_conf({.properties = {{"test.mock.num.brokers", "1"}}}, {}, {}));
  rd_kafka_mock_cluster_t* cluster = rd_kafka_handle_mock_cluster(host.get());
  KafkaSettings settings{rd_kafka_mock_cluster_bootstraps(cluster), "audit", {{"retry.backoff.ms", "10"}}};
};

TEST_F(Kafka, AProducerRetriesWhatMayPassAndReportsTheRest) {
  KafkaProducer producer(settings);
  fail_next(produce_request, RD_KAFKA_RESP_ERR_NOT_ENOUGH_REPLICAS);
  EXPECT_EQ(produce(producer, 'a'), "");
  fail_next(produce_request, RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED);
  EXPECT_THAT(produce(producer, 'b'), HasSubstr("authorization failed"));
}

TEST_F(Kafka, AProducerIsReplacedAfterAFatalError) {
  KafkaProducer producer(settings);
  EXPECT_EQ(produce(producer, 'a'), "");
  fail_next(produce_request, RD_KAFKA_RESP_ERR_OUT_OF_ORDER_SEQUENCE_NUMBER);
  EXPECT_NE(produce(producer, 'b'), "");
  const Time deadline = now() + 2 * one_minute;
  while (!produce(producer, 'c').empty()) {
    ASSERT_LT(now(), deadline);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

TEST_F(Kafka, AConsumerSkipsNothingAfterAFailedFetchOrCommit) {
  KafkaProducer producer(settings);
  for (const char id : {'a', 'b', 'c'}) ASSERT_EQ(produce(producer, id), "");
  fail_next(fetch_request, RD_KAFKA_RESP_ERR_NOT_LEADER_FOR_PARTITION);
  FailsOnce sink;
  const KafkaConsumer consumer(settings, {}, {.redaction_key = "key"}, sink);
  EXPECT_EQ(sink.wait_for(3), "abc");
}

TEST_F(Kafka, PropertiesThatCouldLoseEventsAreRefused) {
  FailsOnce sink;
  settings.properties = {{"auto.offset.reset", "latest"}, {"acks", "1"}};
  EXPECT_THAT([&] { KafkaConsumer(settings, {}, {}, sink); },
              testing::ThrowsMessage<Error>(HasSubstr("auto.offset.reset")));
  EXPECT_THAT([&] { KafkaProducer{settings}; }, testing::ThrowsMessage<Error>(HasSubstr("acks")));
}

}  // namespace
}  // namespace kw::ingest
