#include "api/render/list_printer.hpp"

#include <absl/strings/str_replace.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <system_error>

#include "api/render/phrases.hpp"
#include "core/json.hpp"
#include "core/pointer.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"

namespace kw::api {
namespace {

constexpr size_t max_held_rows = 1000;
// One very long name is cut, so that it does not push every other row's columns off the screen.
constexpr size_t max_cell_width = 100;
constexpr size_t max_wide_cell_width = 300;
constexpr size_t max_last_cell_width = 1000;

std::string indented(const std::string& text, const std::string& margin) {
  return absl::StrReplaceAll(text, {{"\n", "\n" + margin}});
}

// JSON may hold bidirectional overrides, and a stored event C1 controls, which only a terminal would act on.
void print_data(std::string_view text) {
  static const bool terminal = isatty(STDOUT_FILENO) != 0;
  if (!terminal) return print(text);
  for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    print(printable(text.substr(0, end)) + '\n');
  }
  print(printable(text));
}

std::string csv_cell(std::string_view text) {
  std::string cell = printable(text);
  const size_t start = cell.find_first_not_of(' ');
  if (start != std::string::npos && std::string_view("=+-@").find(cell[start]) != std::string_view::npos) {
    cell.insert(0, "'");
  }
  // Some locales' spreadsheets split at semicolons, which would start a new cell.
  if (cell.find_first_of("\",;") == std::string::npos) return cell;
  return '"' + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + '"';
}

}  // namespace

Format parse_format(std::string_view name) {
  constexpr std::array<std::string_view, 6> names = {"table", "wide", "json", "jsonl", "yaml", "csv"};
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) throw Error("unknown format '{}'; use one of table, wide, json, jsonl, yaml, csv", name);
  return static_cast<Format>(found - names.begin());
}

Column column(std::string header, std::string pointer, bool wide_only) {
  const auto cell = [pointer = std::move(pointer)](const Value& record) {
    const Value* value = find_pointer(record, pointer);
    return value == nullptr || value->is_null() ? "" : to_text(*value);
  };
  return {std::move(header), cell, wide_only};
}

std::string csv_line(const std::vector<std::string>& cells) {
  std::string line;
  for (const std::string& cell : cells) line.append(&cell == cells.data() ? "" : ",").append(csv_cell(cell));
  return line + '\n';
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size()) return;
  throw Error("cannot write the output: {}", std::generic_category().message(errno));
}

void print_document(const Value& document, Format format) {
  print_data(format == Format::yaml ? to_yaml(document) : to_json(document, format == Format::json ? 2 : 0) + '\n');
}

ListPrinter::ListPrinter(Format format, const Layout& layout, bool headers)
    : format_(format), columns_(format == Format::csv ? layout.csv : layout.table), headers_(headers) {
  if (format == Format::table) std::erase_if(columns_, [](const Column& each) { return each.wide_only; });
  widths_.resize(columns_.size());
}

// A null record gives the headers.
ListPrinter::Cells ListPrinter::cells_of(const Value& record) const {
  Cells cells;
  cells.reserve(columns_.size());
  for (const Column& each : columns_) cells.push_back(record.is_null() ? each.header : each.cell(record));
  return cells;
}

void ListPrinter::add_table_row(const Value& record) {
  Cells cells = cells_of(record);
  for (size_t i = 0; i < cells.size(); ++i) {
    const size_t room = i + 1 == cells.size()     ? max_last_cell_width
                        : format_ == Format::wide ? max_wide_cell_width
                                                  : max_cell_width;
    cells[i] = cells[i].empty() ? "-" : shortened(printable(cells[i]), room);
    widths_[i] = std::max(widths_[i], width_of(cells[i]));
  }
  held_.push_back(std::move(cells));
  if (held_.size() == max_held_rows) flush();
}

void ListPrinter::add(const Item& item) {
  const bool first = count_++ == 0;
  switch (format_) {
    case Format::table:
    case Format::wide:
      if (first && headers_) add_table_row({});
      return add_table_row(item.value());
    case Format::csv:
      if (first && headers_) print(csv_line(cells_of({})));
      return print(csv_line(cells_of(item.value())));
    case Format::jsonl:
      print_data(item.json());
      return print("\n");
    case Format::json:
      print(first ? "{\n  \"items\": [\n    " : ",\n    ");
      return print_data(indented(to_json(item.value(), 2), "    "));
    case Format::yaml:
      print(first ? "items:\n" : "");
      return print_data(to_yaml(Value::list({item.value()})));
  }
}

void ListPrinter::flush() {
  for (const Cells& cells : std::exchange(held_, {})) {
    std::string line;
    for (size_t i = 0; i < cells.size(); ++i) {
      line += cells[i];
      if (i + 1 < cells.size()) line.append(widths_[i] - width_of(cells[i]) + 2, ' ');
    }
    print(line + '\n');
  }
  std::fflush(stdout);
}

void ListPrinter::finish(const Value& metadata) {
  if (format_ == Format::json) {
    print(count_ == 0 ? "{\n  \"items\": []" : "\n  ]");
    print_data(",\n  \"metadata\": " + indented(to_json(metadata, 2), "  ") + "\n}\n");
  } else if (format_ == Format::yaml) {
    print_data((count_ == 0 ? "items: []\n" : "") + to_yaml(Value::map({{"metadata", metadata}})));
  } else if (format_ == Format::csv && count_ == 0 && headers_) {
    print(csv_line(cells_of({})));
  }
  flush();
}

}  // namespace kw::api
