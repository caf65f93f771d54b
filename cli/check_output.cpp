#include "cli/check_output.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace kw::cli {

Option CheckOutput::option() {
  return {.names = "-o,--output", .help = "table, json, jsonl or yaml", .fallback = "table"};
}

CheckOutput::CheckOutput(const Arguments& arguments) : format_(api::parse_format(arguments.text("output"))) {
  if (format_ == api::Format::csv) throw Error("this answer is not one table; use -o json, jsonl or yaml");
}

void CheckOutput::print(const List& results, void (*print_text)(const Value&)) const {
  if (api::is_table(format_)) {
    std::ranges::for_each(results, print_text);
    return;
  }
  api::ListPrinter printer(format_, {});
  for (const Value& result : results) printer.add({result});
  printer.finish(Value::map({}));
}

std::string shown(const Value& value) { return printable(to_text(value)); }

}  // namespace kw::cli
