#include "ingest/envelopes/translate.hpp"

#include <absl/strings/match.h>

#include <algorithm>

#include "ingest/envelopes/salvage.hpp"

namespace kw::ingest {
namespace {

struct Column {
  absl::string_view name;  // in any case
  std::string_view field;
  bool is_json = false;  // exports may give it as a string
};

constexpr Column aks_columns[] = {{"Level", "level"},
                                  {"AuditId", "auditID"},
                                  {"Stage", "stage"},
                                  {"RequestUri", "requestURI"},
                                  {"Verb", "verb"},
                                  {"User", "user", true},
                                  {"ImpersonatedUser", "impersonatedUser", true},
                                  {"SourceIps", "sourceIPs", true},
                                  {"UserAgent", "userAgent"},
                                  {"ObjectRef", "objectRef", true},
                                  {"ResponseStatus", "responseStatus", true},
                                  {"RequestObject", "requestObject", true},
                                  {"ResponseObject", "responseObject", true},
                                  {"RequestReceivedTime", "requestReceivedTimestamp"},
                                  {"RequestReceivedTimestamp", "requestReceivedTimestamp"},
                                  {"StageReceivedTime", "stageTimestamp"},
                                  {"StageTimestamp", "stageTimestamp"},
                                  {"Annotations", "annotations", true}};

void write_embedded_json(const Column& column, std::string_view text, JsonWriter& out) {
  thread_local simdjson::dom::parser parser;
  element parsed;
  if (const auto error = parser.parse(text.data(), text.size()).get(parsed); error == simdjson::SUCCESS) {
    out.key(column.field).value(parsed);
  } else if (column.field.ends_with("Object")) {
    out.key(column.field).raw(unreadable_json(simdjson::error_message(error)));
  }
}

// Elastic turns the dots of keys into underscores, which the domain before a slash never has.
std::string with_dots(std::string_view key) {
  std::string restored(key);
  if (const size_t slash = key.find('/'); slash != std::string_view::npos) {
    std::replace(restored.begin(), restored.begin() + slash, '_', '.');
  }
  return restored;
}

void write_as_list(element value, JsonWriter& out) {
  if (value.is_string()) {
    out.open('[').value(value).close(']');
  } else {
    out.value(value);
  }
}

void write_elastic_member(std::string_view parent, std::string_view key, element value, JsonWriter& out) {
  if (key == "apiGroup" && text_of(value) == "core") return;
  out.key(with_dots(key));
  const bool has_changes =
      parent.empty() ? key == "user" || key == "impersonatedUser" || key == "objectRef" || key == "annotations"
                     : key == "extra" && parent != "extra";
  if (has_changes && value.is_object()) {
    out.open('{');
    for_each_member(value, [&](std::string_view name, element inner) { write_elastic_member(key, name, inner, out); });
    out.close('}');
  } else if (key == "sourceIPs" || key == "groups" || parent == "extra") {
    write_as_list(value, out);
  } else {
    out.value(value);
  }
}

}  // namespace

void translate_aks_row(element row, JsonWriter& out) {
  out.open('{').member("kind", "Event").member("apiVersion", "audit.k8s.io/v1");
  for_each_member(row, [&](std::string_view key, element value) {
    const auto* column = std::ranges::find_if(aks_columns, [&](const Column& known) {
      return known.name.size() == key.size() && absl::EqualsIgnoreCase(known.name, {key.data(), key.size()});
    });
    const std::string_view text = text_of(value);
    if (column == std::end(aks_columns) || value.is_null() || (value.is_string() && text.empty())) return;
    if (column->is_json && (text.starts_with('{') || text.starts_with('[') || text.starts_with('"'))) {
      write_embedded_json(*column, text, out);
    } else if (!column->is_json || text != "null") {
      out.key(column->field).value(value);
    }
  });
  out.close('}');
}

void translate_elastic(element event, JsonWriter& out) {
  out.open('{');
  for_each_member(event, [&](std::string_view key, element value) { write_elastic_member("", key, value, out); });
  out.close('}');
}

void translate_otlp_value(element value, JsonWriter& out) {
  if (const Field map = child(value, "kvlistValue")) {
    out.open('{');
    for_each_item(child(map, "values"), [&](element entry) {
      if (const Field inner = child(entry, "value"))
        translate_otlp_value(*inner, out.key(text_of(child(entry, "key"))));
    });
    out.close('}');
  } else if (const Field list = child(value, "arrayValue")) {
    out.open('[');
    for_each_item(child(list, "values"), [&](element item) { translate_otlp_value(item, out); });
    out.close(']');
  } else if (const std::string_view digits = text_of(child(value, "intValue")); !digits.empty()) {
    out.raw(digits.find_first_not_of("-0123456789") == std::string_view::npos ? digits : "null");
  } else if (value.is_object() && value.get_object().size() == 1) {
    for_each_member(value, [&](std::string_view, element scalar) { out.value(scalar); });
  } else {
    out.raw("null");
  }
}

}  // namespace kw::ingest
