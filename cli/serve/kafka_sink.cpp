#include "cli/serve/kafka_sink.hpp"

#include <deque>

#include "core/json.hpp"
#include "core/log.hpp"
#include "ingest/kafka_consumer.hpp"

namespace kw::cli {
namespace {

// As the apiserver's own truncation does it, so that one event never costs its batch.
std::optional<std::string> without_bodies(std::string_view text) {
  const Value event = try_parse_json(text).value_or(Value());
  if (event.find("requestObject") == nullptr && event.find("responseObject") == nullptr) return {};
  log::warning("an event of {} bytes goes without its bodies: raise the topic's max.message.bytes", text.size());
  const Value annotations = event["annotations"].with("audit.k8s.io/truncated", "true");
  return to_json(event.without("requestObject").without("responseObject").with("annotations", annotations));
}

}  // namespace

KafkaSink::KafkaSink(const ingest::KafkaSettings& settings) : producer_(settings, without_bodies) {}

void KafkaSink::enqueue(Delivery delivery) {
  std::vector<ingest::KafkaMessage> messages;
  messages.reserve(delivery.batch.events.size());
  for (const Event& event : delivery.batch.events) messages.push_back({event.caller->cluster, event.text});
  std::deque<std::string> records;
  for (const Quarantined& record : delivery.quarantined) {
    messages.push_back({"quarantine", records.emplace_back(ingest::to_message(record)), /*quarantined=*/true});
  }
  producer_.produce(messages,
                    [done = std::move(delivery.done), count = delivery.batch.events.size()](const auto& error) {
                      if (done) done({.stored = error.empty() ? count : 0, .error = error});
                    });
}

}  // namespace kw::cli
