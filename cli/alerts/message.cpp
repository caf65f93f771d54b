#include "cli/alerts/message.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/record.hpp"
#include "core/text.hpp"

namespace kw::alerts {
namespace {

// Slack takes 50 blocks a message and 3,000 characters a block; escaping may make a text five times as long.
constexpr size_t slack_violations = 10;
constexpr size_t slack_line_bytes = 590;
// A violation is a moment, which nobody repeats to Alertmanager. It shows as firing for this long.
constexpr Duration alertmanager_lifetime = one_hour;

std::string_view status_of(const Group& group) { return group.resolved ? "resolved" : "firing"; }

std::string_view worst_severity(const Group& group) {
  Severity worst = Severity::info;
  for (const Value& violation : group.violations)
    worst = std::max(worst, parse_severity(violation["severity"].as_string()));
  return name_of(worst);
}

std::string_view actor_of(const Value& violation) {
  return violation["actor"].is_null() ? "someone whose write the log missed" : violation["actor"]["name"].as_string();
}

std::string object_of(const Value& violation) {
  const Value& object = violation["object"];
  std::string text(object["resource"].as_string());
  if (!object["name"].as_string().empty()) text += fmt::format("/{}", object["name"].as_string());
  if (!object["namespace"].as_string().empty()) text += fmt::format(" in {}", object["namespace"].as_string());
  return text;
}

std::string headline(const Group& group) {
  const Value& first = group.violations.front();
  const size_t count = group.violations.size();
  return fmt::format("[{}] {} in cluster {}{}", group.resolved ? "withdrawn" : worst_severity(group),
                     first["rule"].as_string(), first["cluster"].as_string(),
                     count > 1 ? fmt::format(" ({} violations)", count) : "");
}

std::string link_to(const Value& violation, const std::string& dashboard) {
  return dashboard.empty() ? "" : fmt::format("{}/#/violations/{}", dashboard, violation["id"].as_string());
}

// One line that can neither mention anyone nor pose as a link.
std::string slack_text(std::string_view text) {
  std::string line = printable(text);
  if (line.size() > slack_line_bytes) {
    size_t end = slack_line_bytes;
    while ((line[end] & 0xC0) == 0x80) --end;  // not within a UTF-8 character
    line = line.substr(0, end) + "...";
  }
  return absl::StrReplaceAll(line, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

Value slack_section(const char* type, const std::string& text) {
  return Value::map({{"type", "section"}, {"text", Value::map({{"type", type}, {"text", text}})}});
}

}  // namespace

Value webhook_message(const Group& group, const std::string& dashboard) {
  const Value& first = group.violations.front();
  const Value message = Value::map({{"status", status_of(group)},
                                    {"cluster", first["cluster"]},
                                    {"rule", first["rule"]},
                                    {"severity", worst_severity(group)},
                                    {"summary", headline(group)},
                                    {"violations", Value::list(group.violations)}});
  return dashboard.empty() ? message : message.with("url", link_to(first, dashboard));
}

Value slack_message(const Group& group, const std::string& dashboard) {
  const std::string title = slack_text(headline(group));
  List blocks = {slack_section("plain_text", title)};
  for (size_t i = 0; i < std::min(group.violations.size(), slack_violations); ++i) {
    const Value& violation = group.violations[i];
    const std::string line = fmt::format("{}: {} {}. {}", actor_of(violation), violation["verb"].as_string(),
                                         object_of(violation), violation["message"].as_string());
    blocks.push_back(slack_section("plain_text", slack_text(line)));
  }
  if (group.violations.size() > slack_violations) {
    blocks.push_back(
        slack_section("plain_text", fmt::format("and {} more", group.violations.size() - slack_violations)));
  }
  if (!dashboard.empty()) {
    const std::string link = slack_text(link_to(group.violations.front(), dashboard));
    blocks.push_back(slack_section("mrkdwn", fmt::format("<{}|Open in kubewitness>", link)));
  }
  return Value::map({{"text", title}, {"mrkdwn", false}, {"blocks", Value::list(std::move(blocks))}});
}

Value alertmanager_message(const Group& group, const std::string& dashboard, Time time) {
  List alerts;
  for (const Value& violation : group.violations) {
    Value labels = Value::map({{"alertname", violation["rule"]},
                               {"cluster", violation["cluster"]},
                               {"severity", violation["severity"]},
                               {"source", "kubewitness"},
                               {"violation", violation["id"]}});
    const Value& ns = violation["object"]["namespace"];
    if (!ns.as_string().empty()) labels = labels.with("namespace", ns);
    const Value annotations = Value::map({{"summary", violation["message"]},
                                          {"actor", actor_of(violation)},
                                          {"object", object_of(violation)},
                                          {"auditID", violation["auditID"].as_string()}});
    // An apiserver's clock may be ahead, and Alertmanager refuses an alert that ends before it starts.
    const Time start = std::min(parse_time(violation["time"].as_string()).value_or(time), time);
    const Value alert = Value::map({{"labels", labels},
                                    {"annotations", annotations},
                                    {"startsAt", format_time(start)},
                                    {"endsAt", format_time(group.resolved ? time : time + alertmanager_lifetime)}});
    alerts.push_back(dashboard.empty() ? alert : alert.with("generatorURL", link_to(violation, dashboard)));
  }
  return Value::list(std::move(alerts));
}

Value single_message(const Group& group, const Value& violation) { return violation.with("status", status_of(group)); }

}  // namespace kw::alerts
