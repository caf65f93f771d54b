#include "ingest/kafka_consumer.hpp"

#include <fmt/format.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "core/cluster_name.hpp"
#include "core/error.hpp"
#include "core/json.hpp"
#include "core/log.hpp"
#include "ingest/decoder.hpp"
#include "ingest/kafka_bookmark.hpp"
#include "ingest/limits.hpp"

namespace kw::ingest {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr auto gather_time = 50ms;  // how long messages may wait to share a delivery
constexpr auto survey_period = 2s;
constexpr size_t messages_at_once = 64;  // between looks at the clock
// With more than this left to read, nobody is waiting for the events at hand.
constexpr int64_t backlog_messages = 20'000;

const KafkaProperties consumer_defaults = {
    {"queued.max.messages.kbytes", "16384"},
    {"fetch.max.bytes", "1048576"},  // compressed: it may grow twentyfold
    {"fetch.wait.max.ms", "100"},
    {"fetch.error.backoff.ms", "10"},
};

// Null if it has none. The client parses the message again each time that it finds so.
const rd_kafka_headers_t* headers_of(const rd_kafka_message_t& message) {
  rd_kafka_headers_t* headers = nullptr;
  return rd_kafka_message_headers(&message, &headers) == RD_KAFKA_RESP_ERR_NO_ERROR ? headers : nullptr;
}

std::optional<std::string_view> header(const rd_kafka_headers_t* headers, const char* name) {
  const void* value = nullptr;
  size_t size = 0;
  if (headers == nullptr || rd_kafka_header_get_last(headers, name, &value, &size) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    return {};
  }
  return std::string_view(static_cast<const char*>(value), size);
}

struct Partition {
  std::string source;
  std::optional<Bookmark> read;  // empty until we know where to begin
  Bookmark verified;             // an earlier `read`, which the next check compares with the broker's log
  int64_t seen_end = 0;          // past `read` where transaction markers end the log
  int64_t high = 0;
  bool fetching = false;
  bool moved = false;  // `read` is ahead of what was enqueued

  int64_t next() const { return std::max(read.value_or(Bookmark()).next, seen_end); }
};

}  // namespace

std::string to_message(const Quarantined& record) {
  return to_json(Value::map({{"place", record.place}, {"cause", record.cause}, {"length", record.length}}));
}

class KafkaConsumer::Reader {
 public:
  Reader(const KafkaSettings& settings, KafkaShare share, const Options& options, Sink& sink)
      : topic_(settings.topic),
        reports_offsets_(settings.properties.contains("group.id")),
        share_(std::move(share)),
        cluster_(options.cluster),
        sink_(sink),
        decoder_(options.redaction_key),
        client_(kafka_consumer(settings, consumer_defaults)),
        probe_(settings),
        thread_([this](const std::stop_token& stop) { run(stop); }) {}

  KafkaProgress progress() const {
    const std::scoped_lock lock(mutex_);
    return progress_;
  }

 private:
  void run(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      try {
        if (*failed_) rewind();
        if (Clock::now() >= next_survey_) survey(stop);
        gather();
        deliver(decoder_.take());
      } catch (const std::exception& error) {
        log::error("kafka: {}", error.what());
        *failed_ = true;
        std::this_thread::sleep_for(gather_time);
      }
    }
  }

  // Forgets all that the sink does not have. The next survey starts again from its positions.
  void rewind() {
    for (auto& [number, partition] : partitions_) pause(number, partition);
    partitions_.clear();
    decoder_.reset();
    notes_ = {};
    broken_ = std::make_shared<bool>(false);
    failed_ = std::make_shared<std::atomic<bool>>(false);
  }

  void gather() {
    const Clock::time_point end = Clock::now() + gather_time;
    while (decoder_.ready_bytes() < delivery_bytes) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(end - Clock::now()).count();
      if (left <= 0) return;
      if (take_messages(0, messages_at_once) == 0) take_messages(wake_fetcher() ? 5 : static_cast<int>(left), 1);
    }
  }

  // Returns how many there were.
  size_t take_messages(int timeout_ms, size_t wanted) {
    size_t count = 0;
    for (; count < wanted && decoder_.ready_bytes() < delivery_bytes; ++count) {
      const KafkaPointer<rd_kafka_message_t> message(rd_kafka_consumer_poll(client_.get(), timeout_ms));
      if (!message) break;
      take(*message);
    }
    return count;
  }

  // librdkafka 2.0 rests for a second each time its queue fills up, unless it is given a request for that broker.
  // Returns whether any partition is behind.
  bool wake_fetcher() {
    std::vector<int> behind;
    for (const auto& [number, partition] : partitions_) {
      if (partition.fetching && lag_of(number, partition) > 0) behind.push_back(number);
    }
    if (behind.empty()) return false;
    int64_t unused = 0;
    rd_kafka_query_watermark_offsets(client_.get(), topic_.c_str(), behind[wakings_++ % behind.size()], &unused,
                                     &unused, 50);
    return true;
  }

  int64_t lag_of(int number, const Partition& partition) const {
    int64_t low = 0;
    int64_t fetched_high = 0;
    rd_kafka_get_watermark_offsets(client_.get(), topic_.c_str(), number, &low, &fetched_high);
    return std::max({partition.high, fetched_high, partition.next()}) - partition.next();
  }

  void take(const rd_kafka_message_t& message) {
    const auto found = partitions_.find(message.partition);
    Partition* partition = found != partitions_.end() && found->second.fetching ? &found->second : nullptr;
    if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      if (partition != nullptr) partition->seen_end = message.offset;
    } else if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      log::warning("kafka: {}", rd_kafka_message_errstr(&message));
      // The client would step over a batch that it cannot read. The next survey finds out where to go on.
      if (partition != nullptr) pause(message.partition, *partition);
    } else if (partition != nullptr) {
      decode(message, *partition);
      partition->read = Bookmark::after(message);
      partition->moved = true;
      if (partition->verified.fingerprint == 0) partition->verified = *partition->read;
    }
  }

  void decode(const rd_kafka_message_t& message, const Partition& partition) {
    const std::string_view value(static_cast<const char*>(message.payload), message.len);
    std::string place = std::string("offset ").append(fmt::format_int(message.offset).c_str());
    const rd_kafka_headers_t* headers = headers_of(message);
    if (header(headers, kafka_quarantine_header)) {
      const Value record = try_parse_json(value).value_or(Value());
      notes_.quarantined.push_back(
          {partition.source, fmt::format("{}, forwarded {}", place, record["place"].as_string()),
           std::string(record["cause"].as_string()), static_cast<uint64_t>(record["length"].as_int())});
      return;
    }
    const std::string_view named = header(headers, kafka_cluster_header).value_or("");
    decoder_.start({partition.source, std::move(place), is_cluster_name(named) ? std::string(named) : cluster_,
                    [this](Delivery full) { deliver(std::move(full)); }});
    decoder_.feed(value);
    decoder_.finish();
  }

  void deliver(Delivery delivery) {
    for (auto& [number, partition] : partitions_) {
      if (std::exchange(partition.moved, false) && partition.read) {
        delivery.positions.push_back({partition.source, partition.read->to_string()});
        if (lag_of(number, partition) > backlog_messages) delivery.urgency = Urgency::bulk;
      }
    }
    if (delivery.positions.empty() && delivery.batch.events.empty() && delivery.quarantined.empty()) return;
    delivery.gaps = std::exchange(notes_.gaps, {});
    for (Quarantined& record : std::exchange(notes_.quarantined, {})) delivery.quarantined.push_back(std::move(record));
    delivery.broken = broken_;
    delivery.done = [failed = failed_](const Receipt& receipt) {
      if (!receipt.error.empty() && !failed->exchange(true)) log::error("kafka: will read again: {}", receipt.error);
    };
    sink_.prepare(delivery);
    sink_.enqueue(std::move(delivery));
  }

  // Finds new partitions, restarts those that stopped, and checks one of the others in turn.
  void survey(const std::stop_token& stop) {
    std::string problem;
    const auto attempt = [&](const auto& step) {
      try {
        if (!stop.stop_requested()) step();
      } catch (const Error& error) {
        problem = error.what();
      }
    };
    attempt([&] { adopt_partitions(probe_.partitions()); });
    if (problem.empty() && !partitions_.empty()) {
      const int due = std::next(partitions_.begin(), static_cast<long>(turn_++ % partitions_.size()))->first;
      for (auto& entry : partitions_) {
        if (!entry.second.fetching || entry.first == due) attempt([&] { settle(entry.first, entry.second); });
      }
    }
    if (const Skipped skipped = decoder_.take_skipped(); !skipped.empty()) {
      log::warning("kafka: skipped what is no audit event: {}", describe(skipped));
    }
    publish(problem);
    next_survey_ = Clock::now() + survey_period;
  }

  void adopt_partitions(int count) {
    for (int number = 0; number < count; ++number) {
      if (!share_.owns(number) || partitions_.contains(number)) continue;
      Partition partition{.source = fmt::format("kafka:{}/{}", topic_, number)};
      partition.read = Bookmark::parse(sink_.position(partition.source).value_or(""));
      partition.verified = partition.read.value_or(Bookmark());
      partitions_.emplace(number, std::move(partition));
    }
    for (auto gone = partitions_.lower_bound(count); gone != partitions_.end(); gone = partitions_.erase(gone)) {
      pause(gone->first, gone->second);
    }
    if (partitions_.empty()) throw Error("none of the {} partitions of {} is in this process's share", count, topic_);
  }

  // Makes sure that the partition is being fetched, from a place that follows on what we have.
  void settle(int number, Partition& partition) {
    const PartitionProbe::Range range = probe_.range(number);
    const Bookmark read = partition.read.value_or(Bookmark{range.low});
    partition.high = range.high;
    partition.read = read;
    if (range.high < read.next || probe_.was_replaced(number, range, partition.verified)) {
      restart(number, partition, range.low,
              fmt::format("the topic was made again or cut short after offset {}; whatever followed it is lost",
                          read.next - 1));
    } else if (!partition.fetching && range.low > read.next) {
      restart(number, partition, range.low,
              fmt::format("offsets {} to {} were deleted before they were read", read.next, range.low - 1));
    }
    partition.verified = *partition.read;
    if (!partition.fetching) start_fetching(client_.get(), topic_, number, partition.verified.next);
    partition.fetching = true;
  }

  void restart(int number, Partition& partition, int64_t offset, const std::string& gap) {
    log::error("{}: {}. Going on from offset {}", partition.source, gap, offset);
    pause(number, partition);
    notes_.gaps.push_back({partition.source, gap});
    partition.read = Bookmark{offset};
    partition.seen_end = 0;
    partition.moved = true;
  }

  void pause(int number, Partition& partition) {
    if (std::exchange(partition.fetching, false)) stop_fetching(client_.get(), topic_, number);
  }

  void publish(const std::string& problem) {
    KafkaProgress progress{problem};
    const KafkaPointer<rd_kafka_topic_partition_list_t> offsets(rd_kafka_topic_partition_list_new(1));
    for (const auto& [number, partition] : partitions_) {
      if (!partition.read) continue;
      progress.lag[number] = lag_of(number, partition);
      rd_kafka_topic_partition_list_add(offsets.get(), topic_.c_str(), number)->offset = partition.next();
    }
    // For the brokers' lag dashboards only: these offsets are never read back.
    if (reports_offsets_ && problem.empty()) rd_kafka_commit(client_.get(), offsets.get(), /*async=*/1);

    const std::scoped_lock lock(mutex_);
    if (!problem.empty()) log::warning("kafka: {}; will keep trying", problem);
    if (problem.empty() && !progress_.problem.empty()) log::info("kafka: reading {}", topic_);
    progress_ = std::move(progress);
  }

  // What goes into the next delivery besides the decoder's output.
  struct Notes {
    std::vector<SourceGap> gaps;
    std::vector<Quarantined> quarantined;
  };

  const std::string topic_;
  const bool reports_offsets_;
  const KafkaShare share_;
  const std::string cluster_;
  Sink& sink_;
  Decoder decoder_;
  KafkaPointer<rd_kafka_t> client_;
  PartitionProbe probe_;

  std::map<int, Partition> partitions_;
  Notes notes_;
  size_t turn_ = 0;
  size_t wakings_ = 0;
  Clock::time_point next_survey_;
  std::shared_ptr<bool> broken_ = std::make_shared<bool>(false);  // the sink's own; see Delivery::broken
  std::shared_ptr<std::atomic<bool>> failed_ = std::make_shared<std::atomic<bool>>(false);

  mutable std::mutex mutex_;
  KafkaProgress progress_{"not connected yet"};
  std::jthread thread_;
};

KafkaConsumer::KafkaConsumer(const KafkaSettings& settings, const KafkaShare& share, const Options& options, Sink& sink)
    : reader_(std::make_unique<Reader>(settings, share, options, sink)) {}

KafkaConsumer::~KafkaConsumer() = default;

KafkaProgress KafkaConsumer::progress() const { return reader_->progress(); }

}  // namespace kw::ingest
