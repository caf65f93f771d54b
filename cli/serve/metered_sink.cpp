#include "cli/serve/metered_sink.hpp"

#include <atomic>
#include <map>
#include <mutex>

namespace kw::cli {
namespace {

constexpr Duration failure_lapse = 10 * one_second;
// Senders choose the names of clusters, and each one is a series.
constexpr size_t max_clusters = 2000;

using NewestByCluster = std::map<std::string, Time>;

NewestByCluster newest_events(const EventBatch& batch) {
  NewestByCluster newest;
  auto current = newest.end();
  for (const Event& event : batch.events) {
    if (current == newest.end() || current->first != event.caller->cluster) {
      current = newest.try_emplace(event.caller->cluster, event.time).first;
    }
    current->second = std::max(current->second, event.time);
  }
  return newest;
}

double seconds(Duration duration) { return static_cast<double>(duration) / one_second; }

}  // namespace

struct MeteredSink::Meters {
  Meters(const prometheus::Labels& labels, Metrics& metrics)
      : stored(metrics.events_stored.Add(labels)),
        duplicates(metrics.events_duplicate.Add(labels)),
        quarantined(metrics.quarantined.Add(labels)),
        gaps(metrics.source_gaps.Add(labels)),
        failures(metrics.commit_failures.Add(labels)),
        commit_seconds(Metrics::timing(metrics.commit_seconds, labels)),
        last_event(metrics.last_event) {}

  void note_newest(const NewestByCluster& newest) {
    const std::scoped_lock lock(mutex);
    for (const auto& [cluster, time] : newest) {
      if (!clusters.contains(cluster) && clusters.size() >= max_clusters) continue;
      prometheus::Gauge*& gauge = clusters[cluster];
      if (gauge == nullptr) gauge = &last_event.Add({{"cluster", cluster}});
      gauge->Set(std::max(gauge->Value(), seconds(std::min(time, now()))));
    }
  }

  prometheus::Counter &stored, &duplicates, &quarantined, &gaps, &failures;
  prometheus::Histogram& commit_seconds;
  prometheus::Family<prometheus::Gauge>& last_event;

  std::mutex mutex;
  std::map<std::string, prometheus::Gauge*> clusters;
  std::atomic<Time> failure_time = 0;
};

MeteredSink::MeteredSink(Sink& sink, const std::string& source, Metrics& metrics)
    : sink_(sink), meters_(std::make_shared<Meters>(prometheus::Labels{{"source", source}}, metrics)) {}

void MeteredSink::enqueue(Delivery delivery) {
  delivery.done = [meters = meters_, done = std::move(delivery.done), newest = newest_events(delivery.batch),
                   quarantined = delivery.quarantined.size(), gaps = delivery.gaps.size(),
                   start = now()](const Receipt& receipt) {
    meters->failure_time = receipt.error.empty() ? 0 : now();
    if (!receipt.error.empty()) {
      meters->failures.Increment();
    } else {
      meters->note_newest(newest);
      meters->stored.Increment(static_cast<double>(receipt.stored));
      meters->duplicates.Increment(static_cast<double>(receipt.duplicates));
      meters->quarantined.Increment(static_cast<double>(quarantined));
      meters->gaps.Increment(static_cast<double>(gaps));
      meters->commit_seconds.Observe(seconds(now() - start));
    }
    if (done) done(receipt);
  };
  sink_.enqueue(std::move(delivery));
}

bool MeteredSink::is_failing() const { return now() - meters_->failure_time < failure_lapse; }

}  // namespace kw::cli
