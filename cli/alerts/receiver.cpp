#include "cli/alerts/receiver.hpp"

#include <algorithm>
#include <cstdio>
#include <future>
#include <set>

#include "api/http_client.hpp"
#include "cli/serve/section.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "ingest/kafka_producer.hpp"

namespace kw::alerts {
namespace {

using cli::Section;
using Send = std::function<void(const Group&)>;

constexpr Duration send_timeout = 10 * one_second;

// The URL and the token are read for each message, so that they can be changed without a restart.
api::Endpoint endpoint_of(const Section& entry) {
  if (entry.has("url") == entry.has("urlFile")) entry.fail("url", "give either url or urlFile");
  api::Endpoint endpoint{.url = entry.has("url") ? entry.text("url") : entry.secret("urlFile"),
                         .token = entry.secret("tokenFile"),
                         .ca_file = entry.text("caFile"),
                         .proxy = entry.text("proxy"),
                         .timeout = send_timeout};
  for (const auto& header : entry.text_map("headers")) endpoint.headers.emplace_back(header);
  try {
    api::host_of(endpoint.url);
  } catch (const Error& error) {
    entry.fail(entry.has("url") ? "url" : "urlFile", error.what());
  }
  return endpoint;
}

Send over_http(const Section& entry, std::string path, std::function<Value(const Group&)> message_of) {
  endpoint_of(entry);
  return [entry, path = std::move(path), message_of = std::move(message_of)](const Group& group) {
    const api::Endpoint endpoint = endpoint_of(entry);
    const api::Response response = api::send(
        endpoint,
        {.method = "POST", .path = endpoint.url.ends_with(path) ? "" : path, .body = to_json(message_of(group))});
    if (response.status == 400 || response.status == 413 || response.status == 422) {
      throw Rejected("it answered {}: {}", response.status, response.body.substr(0, 200));
    }
    api::require_success(response);
  };
}

Send over_kafka(const Section& entry, ingest::KafkaSettings settings) {
  if (entry.has("brokers")) settings = {.brokers = entry.text("brokers"), .topic = settings.topic};
  if (settings.brokers.empty()) entry.fail("brokers", "give it here, or as kafka.brokers");
  if (!entry.has("topic") || (entry.text("topic") == settings.topic && !entry.has("brokers"))) {
    entry.fail("topic", "name a topic for alerts alone");
  }
  settings.topic = entry.text("topic");
  for (const auto& [name, value] : entry.text_map("properties")) settings.properties[name] = value;
  settings.properties.try_emplace("message.timeout.ms", std::to_string(send_timeout / 1000));

  const auto without_changes = [](std::string_view text) -> std::optional<std::string> {
    const Value alert = parse_json(text);
    return alert["changes"].is_null() ? std::nullopt : std::optional(to_json(alert.with("changes", nullptr)));
  };
  return [producer = std::make_shared<ingest::KafkaProducer>(settings, without_changes)](const Group& group) {
    std::vector<std::string> values;
    std::vector<ingest::KafkaMessage> messages;
    values.reserve(group.violations.size());
    messages.reserve(group.violations.size());
    for (const Value& violation : group.violations) {
      messages.push_back(
          {violation["cluster"].as_string(), values.emplace_back(to_json(single_message(group, violation)))});
    }
    const auto outcome = std::make_shared<std::promise<std::string>>();
    producer->produce(messages, [outcome](const std::string& error) { outcome->set_value(error); });
    if (const std::string error = outcome->get_future().get(); !error.empty()) throw Error("{}", error);
  };
}

void to_stdout(const Group& group) {
  std::string lines;
  for (const Value& violation : group.violations) lines += to_json(single_message(group, violation)) + '\n';
  if (std::fwrite(lines.data(), 1, lines.size(), stdout) != lines.size() || std::fflush(stdout) != 0) {
    throw Error("cannot write to stdout: {}", std::generic_category().message(errno));
  }
}

Send sender_of(const Section& entry, const std::string& dashboard, const ingest::KafkaSettings& kafka) {
  const std::string type = entry.text("type");
  if (type == "webhook")
    return over_http(entry, "", [=](const Group& group) { return webhook_message(group, dashboard); });
  if (type == "slack") return over_http(entry, "", [=](const Group& group) { return slack_message(group, dashboard); });
  if (type == "alertmanager") {
    return over_http(entry, "/api/v2/alerts",
                     [=](const Group& group) { return alertmanager_message(group, dashboard, now()); });
  }
  if (type == "kafka") return over_kafka(entry, kafka);
  if (type == "stdout") return to_stdout;
  entry.fail("type", fmt::format("'{}' is none of webhook, slack, alertmanager, kafka and stdout", type));
}

bool any_matches(const std::vector<std::string>& patterns, std::string_view text) {
  return patterns.empty() ||
         std::ranges::any_of(patterns, [&](const auto& pattern) { return glob_match(pattern, text); });
}

}  // namespace

bool Receiver::wants(std::string_view rule, std::string_view cluster, Severity severity) const {
  return severity >= least_severity && any_matches(rules, rule) && any_matches(clusters, cluster);
}

std::vector<Receiver> load_receivers(const Value& section, const ingest::KafkaSettings& kafka) {
  const Section alerts(section, "alerts", {"dashboardUrl", "hold", "receivers"});
  if (alerts.has("receivers") && !alerts["receivers"].is_list()) alerts.fail("receivers", "expected a list");
  std::string dashboard = alerts.text("dashboardUrl");
  if (dashboard.ends_with('/')) dashboard.pop_back();

  std::vector<Receiver> receivers;
  std::set<std::string> names;
  for (const Value& item : alerts["receivers"].items()) {
    const Section entry(item, fmt::format("alerts.receivers[{}]", receivers.size()),
                        {"name", "type", "severity", "rules", "clusters", "groupWait", "url", "urlFile", "tokenFile",
                         "caFile", "headers", "proxy", "brokers", "topic", "properties"});
    Receiver receiver{.name = entry.text(entry.has("name") ? "name" : "type"),
                      .rules = entry.texts("rules"),
                      .clusters = entry.texts("clusters"),
                      .group_wait = entry.duration("groupWait", (entry["type"] == "slack" ? 10 : 1) * one_second),
                      .hold = alerts.duration("hold", 2 * one_minute),
                      .send = sender_of(entry, dashboard, kafka)};
    if (entry.has("severity")) receiver.least_severity = parse_severity(entry.text("severity"));
    if (!names.insert(receiver.name).second) entry.fail("name", "two receivers of one type each need their own");
    receivers.push_back(std::move(receiver));
  }
  return receivers;
}

}  // namespace kw::alerts
