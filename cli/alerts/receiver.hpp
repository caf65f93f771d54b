#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/alerts/message.hpp"
#include "core/error.hpp"
#include "core/record.hpp"
#include "ingest/kafka_settings.hpp"

namespace kw::alerts {

// The receiver objects to the message itself, so repeating it is unlikely to help.
class Rejected : public Error {
  using Error::Error;
};

struct Receiver {
  std::string name;  // its place in the outbox is stored under this
  Severity least_severity = Severity::medium;
  std::vector<std::string> rules;     // patterns; none means all
  std::vector<std::string> clusters;  // likewise
  Duration group_wait = 0;            // how long an alert waits for others to share its message
  Duration hold = 0;                  // how long an alert that rests on a missing event waits for it
  // Returns once the receiver has it. Throws Error or Rejected.
  std::function<void(const Group&)> send;

  bool wants(std::string_view rule, std::string_view cluster, Severity severity) const;
};

// From the configuration's `alerts` section. A Kafka receiver reaches the brokers as `kafka` does. Throws Error.
std::vector<Receiver> load_receivers(const Value& section, const ingest::KafkaSettings& kafka);

}  // namespace kw::alerts
