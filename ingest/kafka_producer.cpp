#include "ingest/kafka_producer.hpp"

#include <atomic>
#include <mutex>
#include <thread>

#include "core/log.hpp"
#include "ingest/kafka_client.hpp"

namespace kw::ingest {
namespace {

const KafkaProperties producer_defaults = {
    {"enable.idempotence", "true"},
    {"compression.type", "zstd"},
    {"compression.level", "1"},
    {"partitioner", "murmur2_random"},  // as Java's producers choose
    {"message.timeout.ms", "20000"},    // the apiserver waits 30 s for its answer
    // The brokers' limit counts compressed bytes, so let them judge.
    {"message.max.bytes", "67108864"},
    {"queue.buffering.max.kbytes", "131072"},
};

// The messages of one call. It deletes itself after the last of them.
class Pending {
 public:
  explicit Pending(KafkaProducer::Done done) : done_(std::move(done)) {}

  void add() { ++open_; }
  bool failed() const { return error_ != RD_KAFKA_RESP_ERR_NO_ERROR; }

  void settle(rd_kafka_resp_err_t error) {
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR) error_ = error;
    if (--open_ > 0) return;
    const std::unique_ptr<Pending> last(this);
    done_(failed() ? fmt::format("Kafka did not take it: {}", rd_kafka_err2str(error_)) : "");
  }

 private:
  KafkaProducer::Done done_;
  std::atomic<size_t> open_ = 1;  // the caller holds one until it has added the others
  std::atomic<rd_kafka_resp_err_t> error_ = RD_KAFKA_RESP_ERR_NO_ERROR;
};

}  // namespace

struct KafkaProducer::State {
  std::shared_ptr<rd_kafka_t> current();
  void connect();
  void send(rd_kafka_t* through, const KafkaMessage& message, Pending* pending, bool may_block);
  static void report(rd_kafka_t* client, const rd_kafka_message_t* message, void* opaque);
  void poll(const std::stop_token& stop);

  KafkaSettings settings;
  Shorten shorten;
  std::mutex mutex;
  std::shared_ptr<rd_kafka_t> client;  // replaced after a fatal error
  std::jthread poller;
};

std::shared_ptr<rd_kafka_t> KafkaProducer::State::current() {
  const std::scoped_lock lock(mutex);
  return client;
}

void KafkaProducer::State::connect() {
  auto conf = kafka_conf(settings, producer_defaults, {{"acks", "all"}, {"delivery.report.only.error", "false"}});
  rd_kafka_conf_set_opaque(conf.get(), this);
  rd_kafka_conf_set_dr_msg_cb(conf.get(), report);
  const std::scoped_lock lock(mutex);
  client = kafka_client(RD_KAFKA_PRODUCER, std::move(conf));
}

void KafkaProducer::State::send(rd_kafka_t* through, const KafkaMessage& message, Pending* pending, bool may_block) {
  pending->add();
  const rd_kafka_resp_err_t error =
      rd_kafka_producev(through, RD_KAFKA_V_TOPIC(settings.topic.c_str()), RD_KAFKA_V_OPAQUE(pending),
                        RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY | (may_block ? RD_KAFKA_MSG_F_BLOCK : 0)),
                        RD_KAFKA_V_KEY(message.cluster.data(), message.cluster.size()),
                        RD_KAFKA_V_VALUE(const_cast<char*>(message.value.data()), message.value.size()),
                        RD_KAFKA_V_HEADER(message.quarantined ? kafka_quarantine_header : kafka_cluster_header,
                                          message.cluster.data(), static_cast<ssize_t>(message.cluster.size())),
                        RD_KAFKA_V_END);
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return;
  const auto shorter = error == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE && shorten ? shorten(message.value) : std::nullopt;
  if (shorter) send(through, {message.cluster, *shorter}, pending, may_block);
  pending->settle(shorter ? RD_KAFKA_RESP_ERR_NO_ERROR : error);
}

void KafkaProducer::State::report(rd_kafka_t* client, const rd_kafka_message_t* message, void* opaque) {
  auto& state = *static_cast<State*>(opaque);
  auto* pending = static_cast<Pending*>(message->_private);
  std::optional<std::string> shorter;
  if (message->err == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE && state.shorten) {
    shorter = state.shorten({static_cast<const char*>(message->payload), message->len});
  }
  // Only this thread empties the queue, so it may not wait for room.
  if (shorter)
    state.send(client, {{static_cast<const char*>(message->key), message->key_len}, *shorter}, pending, false);
  pending->settle(shorter ? RD_KAFKA_RESP_ERR_NO_ERROR : message->err);
}

void KafkaProducer::State::poll(const std::stop_token& stop) {
  const auto abandon = [](rd_kafka_t* old) {
    rd_kafka_purge(old, RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
    rd_kafka_flush(old, kafka_request_ms);
  };
  while (!stop.stop_requested()) {
    const std::shared_ptr<rd_kafka_t> polled = current();
    rd_kafka_poll(polled.get(), 100);
    char cause[512];
    if (rd_kafka_fatal_error(polled.get(), cause, sizeof cause) == RD_KAFKA_RESP_ERR_NO_ERROR) continue;
    log::error("kafka: starting a new producer after a fatal error: {}", cause);
    abandon(polled.get());
    std::this_thread::sleep_for(std::chrono::seconds(1));
    try {
      connect();
    } catch (const std::exception& error) {
      log::error("kafka: {}", error.what());
    }
  }
  abandon(current().get());
}

KafkaProducer::KafkaProducer(const KafkaSettings& settings, Shorten shorten) : state_(std::make_unique<State>()) {
  state_->settings = settings;
  state_->shorten = std::move(shorten);
  state_->connect();
  state_->poller = std::jthread([&state = *state_](const std::stop_token& stop) { state.poll(stop); });
}

KafkaProducer::~KafkaProducer() = default;

void KafkaProducer::produce(const std::vector<KafkaMessage>& messages, Done done) {
  const std::shared_ptr<rd_kafka_t> client = state_->current();
  auto* pending = new Pending(std::move(done));
  for (const KafkaMessage& message : messages) {
    if (!pending->failed()) state_->send(client.get(), message, pending, true);
  }
  pending->settle(RD_KAFKA_RESP_ERR_NO_ERROR);
}

void KafkaProducer::check() { count_partitions(state_->current().get(), state_->settings.topic); }

}  // namespace kw::ingest
