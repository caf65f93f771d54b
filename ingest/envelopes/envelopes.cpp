#include "ingest/envelopes/envelopes.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>

#include "core/bytes.hpp"
#include "ingest/envelopes/translate.hpp"
#include "ingest/split/splitter.hpp"

namespace kw::ingest {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t max_cluster_name = 253;

// Up to three keys, one inside the other.
struct Path {
  constexpr Path(const char* first, const char* second = "", const char* third = "") : keys{first, second, third} {}
  std::string_view keys[3];
};

// An object that answers quickly for keys that it lacks, as it does most of those in the tables below.
class Lookup {
 public:
  explicit Lookup(element object) : object_(object) {
    for_each_member(object, [this](std::string_view key, element) { present_ |= bit(key); });
  }

  Field find(const Path& path) const {
    Field found = find_key(path.keys[0]);
    for (size_t i = 1; found && i < std::size(path.keys) && !path.keys[i].empty(); ++i) {
      found = child(found, path.keys[i]);
    }
    return found;
  }

  Field find_key(std::string_view key) const { return (present_ & bit(key)) == 0 ? std::nullopt : child(object_, key); }

 private:
  static uint64_t bit(std::string_view key) {
    return key.empty() ? 0 : uint64_t{1} << ((key.size() * 7 + key.front() + key.back() * 3) & 63);
  }

  element object_;
  uint64_t present_ = 0;
};

using Form = Payload::Form;

struct Envelope {
  Path path;
  Form form = Form::record;
  void (*translate)(element, JsonWriter&) = nullptr;
  bool is_marker = false;  // the path only marks the shape, and the payload is the whole record
};

constexpr Envelope envelopes[] = {
    {"protoPayload", Form::other, translate_gke, true},
    {"AuditId", Form::other, translate_aks_row, true},
    {"AuditID", Form::other, translate_aks_row, true},
    {{"event", "original"}},                                    // Elastic
    {{"kubernetes", "audit"}, Form::other, translate_elastic},  // Elastic
    {{"aws", "eks", "audit"}, Form::other, translate_elastic},  // Elastic
    {{"awslogs", "data"}, Form::base64},                        // Lambda
    {{"kinesis", "data"}, Form::base64},                        // Kinesis
    {{"message", "data"}, Form::base64},                        // Pub/Sub
    {{"properties", "log"}},                                    // AKS diagnostics
    {{"properties", "RawEventData"}},                           // Defender
    {"RawEventData"},                                           // Defender
    {"log_s"},                                                  // AzureDiagnostics
    {{"body", "stringValue"}},                                  // OTLP
    {"body", Form::other, translate_otlp_value},                // OTLP
    {"message"},                                                // CloudWatch, Filebeat, Vector
    {"@message"},                                               // Logs Insights
    {"log"},                                                    // Fluent Bit, Fluentd, Docker
    {"event"},                                                  // Splunk HEC
    {"_raw"},                                                   // Splunk export
    {"result"},                                                 // Splunk export
    {"_source"},                                                // Elasticsearch
    {"hits"},                                                   // Elasticsearch
    {"line"},                                                   // logcli
    {{"data", "result"}},                                       // Loki
    {"data", Form::base64},                                     // Firehose
    {"textPayload"},                                            // Cloud Logging
    {"jsonPayload"},                                            // Cloud Logging
    {"MESSAGE"},                                                // journald
    {"properties"},                                             // AKS diagnostics, as a string
};

std::string as_written(element value) { return std::string(text_of(value)); }

std::string segment_after(std::string_view text, std::string_view marker) {
  const size_t at = text.find(marker);
  if (at == npos) return "";
  text.remove_prefix(at + marker.size());
  return std::string(text.substr(0, text.find('/')));
}

std::string from_log_group(element value) { return segment_after(text_of(value), "/aws/eks/"); }

// Azure's identifiers come in any case.
std::string from_resource_id(element value) {
  return segment_after(absl::AsciiStrToLower(as_written(value)), "/managedclusters/");
}

std::string from_otlp_attributes(element attributes) {
  std::string name;
  for_each_item(attributes, [&](element attribute) {
    const std::string_view key = text_of(child(attribute, "key"));
    if (key == "k8s.cluster.name" || (name.empty() && key == "openshift.cluster.uid")) {
      name = text_of(child(child(attribute, "value"), "stringValue"));
    }
  });
  return name;
}

struct ClusterField {
  Path path;
  std::string (*name)(element) = as_written;
};

constexpr ClusterField cluster_fields[] = {
    {"logGroup", from_log_group},
    {"logGroupName", from_log_group},
    {"@log", from_log_group},
    {"resourceId", from_resource_id},
    {"ResourceId", from_resource_id},
    {"_ResourceId", from_resource_id},
    {{"resource", "labels", "cluster_name"}},
    {{"resource", "attributes"}, from_otlp_attributes},
    {{"openshift", "cluster_id"}},
    {{"orchestrator", "cluster", "name"}},
    {{"stream", "cluster"}},
    {{"labels", "cluster"}},
    {"cluster"},
    {"cluster_name"},
};

constexpr std::string_view time_fields[] = {"timestamp", "@timestamp", "time", "TimeGenerated", "timeUnixNano", "date"};

// RFC 3339, or a count of seconds, milliseconds, microseconds or nanoseconds since 1970: only one gives a likely date.
std::optional<Time> read_time(element value) {
  const std::string_view text = text_of(value);
  if (const auto time = parse_time(text)) return time;
  double count = value.is_number() ? value.get_double().value_unsafe() : 0;
  if (int64_t whole = 0; std::from_chars(text.begin(), text.end(), whole).ptr == text.end() && whole > 0) count = whole;
  constexpr double year_2001 = 1e15, year_2286 = 1e16;
  for (const double scale : {1e6, 1e3, 1.0, 1e-3}) {
    if (count * scale >= year_2001 && count * scale < year_2286) return static_cast<Time>(count * scale);
  }
  return std::nullopt;
}

void note_cluster(const ClusterField& field, element value, Context& context) {
  std::string name = field.name(value);
  if (!name.empty() && name.size() <= max_cluster_name) context.cluster = std::move(name);
}

bool is_klog(std::string_view line) {
  return line.size() > 14 && std::string_view("IWEF").find(line[0]) != npos &&
         line.find_first_not_of("0123456789", 1) == 5 && line[5] == ' ' && line[8] == ':';
}

}  // namespace

void note_field(std::string_view name, element value, Context& context) {
  for (const ClusterField& field : cluster_fields) {
    if (field.path.keys[0] == name && field.path.keys[1].empty()) note_cluster(field, value, context);
  }
  if (std::ranges::count(time_fields, name) == 0) return;
  if (const auto time = read_time(value)) context.time = time;
}

void note_context(element envelope, Context& context) {
  const Lookup lookup(envelope);
  for (const ClusterField& field : cluster_fields) {
    if (const Field value = lookup.find(field.path)) note_cluster(field, *value, context);
  }
  for (const std::string_view key : time_fields) {
    if (const Field value = lookup.find_key(key)) note_field(key, *value, context);
  }
  if (const Field columns = lookup.find_key("columns")) {
    std::vector<std::string> names;
    for_each_item(columns, [&](element column) { names.emplace_back(text_of(child(column, "name"))); });
    context.columns = std::make_shared<const std::vector<std::string>>(std::move(names));
  }
}

std::optional<Payload> next_payload(element envelope, size_t& cursor) {
  const Lookup lookup(envelope);
  const auto lists = list_keys();
  while (cursor < lists.size()) {
    const Field list = lookup.find_key(lists[cursor++]);
    if (list && list->is_array()) return Payload{*list};
  }
  while (cursor < lists.size() + std::size(envelopes)) {
    const Envelope& known = envelopes[cursor++ - lists.size()];
    if (const Field value = lookup.find(known.path)) {
      return Payload{known.is_marker ? envelope : *value, known.form, known.translate};
    }
  }
  return std::nullopt;
}

std::string_view foreign_kind(element record) {
  const Lookup lookup(record);
  if (const Field payload = lookup.find_key("protoPayload")) {
    if (text_of(child(payload, "serviceName")) != "k8s.io") return "Google Cloud API log record";
    if (integer_of(lookup.find({"split", "index"})) > 0) return "split log entry continuation";
  }
  if (lookup.find_key("audit.linux")) return "Linux auditd record";
  if (text_of(lookup.find_key("messageType")) == "CONTROL_MESSAGE") return "CloudWatch control message";
  if (lookup.find_key("kind") && lookup.find({"metadata", "name"})) return "Kubernetes object (see --baseline)";
  if (lookup.find_key("eventSource") && lookup.find_key("eventName")) return "CloudTrail record";
  if (lookup.find_key("class_uid")) return "OCSF record";
  if (lookup.find_key("auditID") && lookup.find_key("method")) return "Rancher API audit record";
  return "";
}

std::string_view foreign_kind(std::string_view line) {
  constexpr size_t prefix_bytes = 128;
  const std::string_view start = line.substr(0, std::min(line.find('{'), prefix_bytes));
  if (contains(start, "msg=audit(")) return "Linux auditd record";
  if (contains(start, " AUDIT: ")) return "legacy audit line (use --audit-log-format=json)";
  if (contains(start, "|acl_log(")) return "OVN ACL record";
  if (contains(start, "level=") && contains(start, "msg=")) return "program log line";
  if (is_klog(start)) return "klog line";
  for (size_t space = start.find(' '); space != npos; space = start.find(' ', space + 1)) {
    if (is_klog(start.substr(space + 1))) return "klog line";
  }
  return "";
}

}  // namespace kw::ingest
