#include "ingest/collector.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/json.hpp"
#include "ingest/envelopes/salvage.hpp"
#include "ingest/limits.hpp"
#include "ingest/redaction.hpp"

namespace kw::ingest {
namespace {

constexpr std::string_view no_time = "the event has no readable time";

bool is_native_field(std::string_view key) { return event_key(key) != EventKey::other; }

// One of these shows that a shipper merged its fields into the event. Without one, unknown fields are the apiserver's.
bool is_shipper_field(std::string_view key) {
  static constexpr std::string_view known[] = {
      "agent",     "cluster", "cluster_name", "date",       "ecs",        "event",    "file",   "host",
      "hostname",  "input",   "kubernetes",   "log",        "log_source", "log_type", "logtag", "message",
      "openshift", "source",  "source_type",  "sourcetype", "stream",     "tag",      "tags",   "time"};
  return key.starts_with('@') || key.starts_with('_') || key.ends_with("_audit_level") ||
         std::ranges::count(known, key) > 0;
}

// Why a string stands where a body should be, if one does.
std::optional<std::string_view> lost_body_cause(std::string_view body) {
  if (body == "skipped-too-big-size-object") return "Azure Monitor dropped it as too big";
  return unreadable_cause(body);
}

Value with_annotation(const Value& event, std::string_view key, std::string_view text) {
  return event.with("annotations", event["annotations"].with(key, text));
}

Value with_losses_marked(Value event, std::string_view cut_cause) {
  for (const std::string_view body : {"requestObject", "responseObject"}) {
    if (const auto cause = lost_body_cause(event[body].as_string())) {
      event = with_annotation(event, fmt::format("kubewitness.io/dropped-{}", body), *cause).without(body);
    }
  }
  return cut_cause.empty() ? event : with_annotation(event, "kubewitness.io/truncated", cut_cause);
}

// An event that has no time at all gets its envelope's, or else the last that its object shows, or else 1970.
Value with_time(const Value& event, std::optional<Time> logged_at) {
  if (event.find("stageTimestamp") || event.find("requestReceivedTimestamp") || event.find("timestamp")) return event;
  const Value& metadata = event["responseObject"]["metadata"];
  Time shown = parse_time(metadata["creationTimestamp"].as_string()).value_or(0);
  for (const Value& entry : metadata["managedFields"].items()) {
    shown = std::max(shown, parse_time(entry["time"].as_string()).value_or(0));
  }
  const std::string_view origin = logged_at ? "envelope" : shown > 0 ? "object" : "unknown";
  return with_annotation(event, "kubewitness.io/time-from", origin)
      .with("stageTimestamp", format_time(logged_at.value_or(shown)));
}

}  // namespace

Outline::Outline(const EventFields& members) : fields(members) {
  is_event = fields.has(EventKey::audit_id) && (fields.has(EventKey::stage) || fields.has(EventKey::user) ||
                                                fields.has(EventKey::object) || fields.has(EventKey::stage_time));
  if (!is_event) return;
  for (const EventKey body : {EventKey::request, EventKey::response}) {
    has_lost_body = has_lost_body || (!fields.text(body).empty() && lost_body_cause(fields.text(body)));
  }
  if (!fields.has(EventKey::other)) return;
  for_each_member(fields.root(), [&](std::string_view key, element /*value*/) {
    has_shipper_fields = has_shipper_fields || is_shipper_field(key);
    // Rancher's log has an auditID too, and so do the records that this program prints.
    is_event = is_event && key != "method";
  });
}

std::string_view Collector::add(const FoundEvent& found) {
  const std::string_view fault = add_unredacted(found);
  return fault.empty() ? redact_last(found.cluster) : fault;
}

std::optional<std::string_view> Collector::add_routine(std::string_view text, const Chunk* chunk,
                                                       std::string_view cluster) {
  if (!event_parser_.add_routine(text, cluster, delivery_.batch)) return std::nullopt;
  delivery_.batch.events.back().text = keep(text, chunk);
  return redact_last(cluster);
}

std::string_view Collector::add_unredacted(const FoundEvent& found) {
  std::string_view text = found.text;
  if (found.outline.has_shipper_fields) {
    text = write_native_fields(found.outline.fields.root());
  } else if (text.empty()) {
    writer_.clear();
    text = writer_.value(found.outline.fields.root()).text();
  }
  if (!found.outline.has_lost_body && found.cut_cause.empty()) {
    const Chunk* chunk = text.data() == found.text.data() ? found.chunk : nullptr;
    const std::string_view fault = add_parsed(found.outline.fields, keep(text, chunk), found.cluster);
    if (fault != no_time) return fault;
  }

  const Value event = with_time(with_losses_marked(parse_json(text), found.cut_cause), found.logged_at);
  return add_text(to_json(event), found.cluster);
}

std::string_view Collector::add_text(std::string_view text, std::string_view cluster) {
  simdjson::dom::parser parser;
  element root;
  if (const auto error = parser.parse(text.data(), text.size()).get(root)) return simdjson::error_message(error);
  return add_parsed(EventFields(root), keep(text, nullptr), cluster);
}

std::string_view Collector::add_parsed(const EventFields& fields, std::string_view text, std::string_view cluster) {
  const EventParser::Result result = event_parser_.add(fields, text, cluster, delivery_.batch);
  if (result == EventParser::Result::not_an_event) return "the event has no auditID or no verb";
  return result == EventParser::Result::no_time ? no_time : "";
}

std::string_view Collector::redact_last(std::string_view cluster) {
  std::vector<Event>& events = delivery_.batch.events;
  if (!may_hold_secret(events.back())) return "";
  // Until it is known to be clean, the event is not in the batch.
  const Event event = events.back();
  events.pop_back();
  if (has_more_values(event.text, max_redacted_values)) return add_without_bodies(event.text, cluster);
  if (const auto redacted = redact(event, redaction_key_)) return add_text(*redacted, cluster);
  events.push_back(event);
  return "";
}

std::string_view Collector::add_without_bodies(std::string_view text, std::string_view cluster) {
  constexpr std::string_view cause = "the event is too large to redact";
  const auto rest = salvage_cut_event(text, Cut::nothing, cause);
  const auto event = rest && !has_more_values(*rest, max_redacted_values) ? try_parse_json(*rest) : std::nullopt;
  if (!event) return cause;
  const std::string_view fault = add_text(to_json(with_losses_marked(*event, "")), cluster);
  return fault.empty() ? redact_last(cluster) : fault;
}

std::string_view Collector::write_native_fields(element root) {
  // OpenShift's collector overwrites `level`, and like others adds a `timestamp`, which only v1beta1 has of its own.
  Field level, stage_time;
  for_each_member(root, [&](std::string_view key, element value) {
    if (key.ends_with("_audit_level")) level = value;
    if (key == "stageTimestamp") stage_time = value;
  });
  const bool drops_timestamp =
      parse_time(text_of(stage_time)) && !text_of(child(root, "apiVersion")).ends_with("beta1");
  writer_.clear();
  writer_.open('{');
  for_each_member(root, [&](std::string_view key, element value) {
    if (!is_native_field(key) || (key == "timestamp" && drops_timestamp)) return;
    writer_.key(key).value(key == "level" ? level.value_or(value) : value);
  });
  return writer_.close('}').text();
}

std::string_view Collector::keep(std::string_view text, const Chunk* chunk) {
  if (chunk == nullptr) {
    ready_bytes_ += text.size();
    return delivery_.batch.copy(text);
  }
  if (std::exchange(chunk->held_by, delivery_.batch.id()) != delivery_.batch.id()) {
    for (const auto& owner : chunk->owners) delivery_.batch.hold(owner);
    ready_bytes_ += std::max(chunk->bytes, text.size());
  }
  return text;
}

void Collector::quarantine(Quarantined record) {
  std::vector<Quarantined>& listed = delivery_.quarantined;
  if (listed.size() <= max_quarantined) {
    ready_bytes_ += sizeof record + (record.text ? record.text->size() : 0);
    listed.push_back(std::move(record));
  } else {
    ++unlisted_;
    listed.back().length += record.length;
  }
}

Delivery Collector::take() {
  if (unlisted_ > 0) delivery_.quarantined.back().cause += fmt::format("; and {} more after it", unlisted_);

  ready_bytes_ = unlisted_ = 0;
  return std::exchange(delivery_, {});
}

}  // namespace kw::ingest
