#pragma once

#include <string>
#include <vector>

#include "core/time.hpp"
#include "core/value.hpp"

// What each kind of receiver is sent.
namespace kw::alerts {

// Violations of one rule in one cluster, all raised or all withdrawn. Never empty.
struct Group {
  bool resolved = false;
  std::vector<Value> violations;  // as the API lists them
};

// `dashboard` is the address at which people open the dashboard, or "".
Value webhook_message(const Group& group, const std::string& dashboard);
Value slack_message(const Group& group, const std::string& dashboard);
Value alertmanager_message(const Group& group, const std::string& dashboard, Time time);

// One violation with its `status`, for Kafka and stdout.
Value single_message(const Group& group, const Value& violation);

}  // namespace kw::alerts
