#include "cli/check_output.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"

namespace kw::cli {

Option report_format_option() {
  return {.names = "-o,--output", .help = "text, json, jsonl or yaml", .fallback = "text"};
}

void print_results(const Arguments& arguments, const List& results, void (*print_text)(const Value&)) {
  const std::string format = arguments.text("output");
  const Value all = Value::map({{"items", Value::list(results)}});
  if (format == "text" || format == "table") {
    std::ranges::for_each(results, print_text);
  } else if (format == "jsonl") {
    for (const Value& result : results) fmt::print("{}\n", to_json(result));
  } else if (format == "json" || format == "yaml") {
    fmt::print("{}", format == "json" ? to_json(all, 2) + "\n" : to_yaml(all));
  } else {
    throw Error("-o: '{}' is not a format; use text, json, jsonl or yaml", format);
  }
}

std::string object_label(const Value& object) {
  const auto then = [&](const char* key, const char* separator) {
    return object[key] == "" ? "" : separator + shown(object[key]);
  };
  const std::string label = shown(object["resource"]) + then("group", ".") + then("name", "/");
  return object["namespace"] == "" ? label : shown(object["namespace"]) + "/" + label;
}

std::string shown(const Value& value) { return printable(to_text(value)); }

}  // namespace kw::cli
