#include "api/render/layouts.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include "api/render/phrases.hpp"
#include "core/json.hpp"

namespace kw::api {
namespace {

using Columns = std::vector<Column>;

constexpr bool wide = true;
constexpr size_t blamed_value_width = 40;

Columns operator+(Columns columns, const Columns& more) {
  columns.insert(columns.end(), more.begin(), more.end());
  return columns;
}

Column time_column(std::string header, const char* key) {
  return {std::move(header), [key](const Value& record) { return time_to_the_second(record[key]); }};
}

Column joined(std::string header, const char* key, bool wide_only = false) {
  return {std::move(header), [key](const Value& record) { return absl::StrJoin(record[key].as_strings(), ","); },
          wide_only};
}

Column actor_column() {
  return {"ACTOR", [](const Value& record) { return actor_phrase(record["actor"]); }};
}

Columns wide_request_columns() {
  return {column("CLUSTER", "/cluster", wide), column("GROUP", "/object/group", wide),
          column("CLIENT", "/actor/client", wide), column("GRANTED BY", "/grantedBy/binding", wide),
          column("AUDIT ID", "/auditID", wide)};
}

Columns csv_change_columns() {
  return {{"changes", [](const Value& record) { return to_json(record["changes"]); }},
          column("gap", "/gap"),
          column("revertedBy", "/reverted/actor/name"),
          column("revertedAt", "/reverted/time")};
}

// A violation of a write that was not stored, or that nobody can be blamed for, must not read like any other.
std::string violation_message(const Value& record) {
  std::string message(record["message"].as_string());
  if (record["outcome"].as_string() != "applied") message += fmt::format(" [{}]", record["outcome"].as_string());
  if (record["actor"].is_null()) message += " [by a write that the log missed]";
  const std::string_view triage = record["triage"]["state"].as_string();
  return triage.empty() || triage == "open" ? message : fmt::format("{} [{}]", message, triage);
}

std::string earlier_rules(const Value& record) {
  std::vector<std::string> rules;
  for (const Value& earlier : record["earlierViolations"].items()) rules.push_back(to_text(earlier["rule"]));
  return absl::StrJoin(rules, ",");
}

std::string blamed_value(const Value& field) { return shortened(to_json(field["value"]), blamed_value_width); }

}  // namespace

Columns csv_request_columns() {
  return {column("time", "/time"),
          column("auditID", "/auditID"),
          column("cluster", "/cluster"),
          column("verb", "/verb"),
          column("group", "/object/group"),
          column("resource", "/object/resource"),
          column("subresource", "/subresource"),
          column("namespace", "/object/namespace"),
          column("name", "/object/name"),
          column("outcome", "/outcome"),
          column("code", "/code"),
          column("origin", "/origin"),
          column("actor", "/actor/name"),
          column("as", "/actor/as"),
          column("confidence", "/actor/confidence"),
          column("client", "/actor/client"),
          column("binding", "/grantedBy/binding"),
          column("role", "/grantedBy/role")};
}

Columns csv_triage_columns() {
  return {column("triage", "/triage/state"), column("triagedBy", "/triage/who"), column("triageReason", "/triage/why"),
          column("triageExpires", "/triage/expires")};
}

Layout violation_layout() {
  return {
      .table = Columns{time_column("TIME", "time"),
                       column("SEVERITY", "/severity"),
                       column("RULE", "/rule"),
                       actor_column(),
                       {"OBJECT", object_phrase},
                       column("ID", "/id", wide),
                       column("TRIAGE", "/triage/state", wide),
                       column("ORIGIN", "/origin", wide)} +
               wide_request_columns() +
               Columns{{"FOLLOWS", earlier_rules, wide},
                       {"REVERTED", revert_phrase, wide},
                       {"CHANGES",
                        [](const Value& record) { return changes_phrase(record, record["path"].as_string()); }, wide},
                       {"MESSAGE", violation_message}},
      .csv = Columns{column("id", "/id"), column("severity", "/severity"), column("rule", "/rule"),
                     column("message", "/message"), column("path", "/path")} +
             csv_request_columns() + csv_change_columns() + csv_triage_columns()};
}

Layout edit_layout(const std::string& path) {
  const auto changes = [path](const Value& record) { return changes_phrase(record, path); };
  return {.table = Columns{time_column("TIME", "time"),
                           column("ORIGIN", "/origin"),
                           actor_column(),
                           column("VERB", "/verb"),
                           {"OBJECT", object_phrase},
                           column("OUTCOME", "/outcome")} +
                   wide_request_columns() + Columns{{"REVERTED", revert_phrase, wide}, {"CHANGES", changes}},
          .csv = csv_request_columns() + csv_change_columns()};
}

Layout event_layout() {
  const auto code = [](const Value& event) { return event["code"].as_int() == 0 ? "" : to_text(event["code"]); };
  return {
      .table = Columns{time_column("TIME", "time"),
                       column("ORIGIN", "/origin"),
                       actor_column(),
                       column("VERB", "/verb"),
                       {"CODE", code},
                       column("STAGE", "/stage", wide),
                       column("ADDRESS", "/address", wide)} +
               wide_request_columns() + Columns{{"OBJECT", object_phrase}},
      .csv = csv_request_columns() + Columns{column("stage", "/stage"), column("address", "/address"),
                                             column("userAgent", "/userAgent"), column("requestURI", "/requestURI")}};
}

Layout actor_layout() {
  return {.table = {column("NAME", "/name"), joined("ORIGINS", "origins"), column("EVENTS", "/events"),
                    column("EDITS", "/edits"), column("VIOLATIONS", "/violations"),
                    time_column("LAST SEEN", "lastSeen"), joined("CLIENTS", "clients", wide), joined("ACTED AS", "as")},
          .csv = {column("name", "/name"), joined("origins", "origins"), column("shared", "/shared"),
                  column("events", "/events"), column("edits", "/edits"), column("violations", "/violations"),
                  column("firstSeen", "/firstSeen"), column("lastSeen", "/lastSeen"), joined("clients", "clients"),
                  joined("as", "as")}};
}

Layout history_layout() { return {.csv = Columns{column("kind", "/kind")} + edit_layout().csv}; }

Layout blame_layout() {
  const auto setter = [](const Value& field) {
    return field["actor"].is_null() ? fmt::format("(unknown: {})", field["unknown"].as_string())
                                    : actor_phrase(field["actor"]);
  };
  return {
      .table = {column("FIELD", "/path"),
                {"VALUE", blamed_value},
                time_column("TIME", "time"),
                column("ORIGIN", "/origin"),
                joined("MANAGERS", "managers", wide),
                column("AUDIT ID", "/auditID", wide),
                {"SET BY", setter}},
      .csv = {column("path", "/path"), column("value", "/value"), column("time", "/time"), column("origin", "/origin"),
              column("actor", "/actor/name"), column("as", "/actor/as"), column("confidence", "/actor/confidence"),
              column("auditID", "/auditID"), joined("managers", "managers"), column("unknown", "/unknown")}};
}

Layout count_layout(const std::string& field) {
  return {.table = {column("COUNT", "/count"), column(absl::AsciiStrToUpper(field), "/value")},
          .csv = {column("count", "/count"), column("value", "/value")}};
}

}  // namespace kw::api
