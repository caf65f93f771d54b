#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "api/query/queries.hpp"

// Writes answers to standard output. Whatever a cluster's callers wrote stays text, in a terminal and in a spreadsheet.
namespace kw::api {

enum class Format : uint8_t { table, wide, json, jsonl, yaml, csv };

// Throws Error listing the choices.
Format parse_format(std::string_view name);
constexpr bool is_table(Format format) { return format <= Format::wide; }

struct Column {
  std::string header;
  std::function<std::string(const Value&)> cell;
  bool wide_only = false;
};

// The text at a JSON Pointer of each record; "" where it is absent or null.
Column column(std::string header, std::string pointer, bool wide_only = false);

struct Layout {
  std::vector<Column> table;
  std::vector<Column> csv;
};

// One line, quoted as RFC 4180 has it. A cell that a spreadsheet would run as a formula gets a leading apostrophe.
std::string csv_line(const std::vector<std::string>& cells);

// Throws Error if the text cannot be written.
void print(std::string_view text);

// An answer that is not a list, as json, jsonl or yaml.
void print_document(const Value& document, Format format);

// Prints a list as it comes, in bounded memory.
class ListPrinter {
 public:
  ListPrinter(Format format, const Layout& layout, bool headers = true);

  void add(const Item& item);
  // Prints the rows that a table holds back to size its columns.
  void flush();
  void finish(const Value& metadata);

 private:
  using Cells = std::vector<std::string>;

  Cells cells_of(const Value& record) const;
  void add_table_row(const Value& record);

  Format format_;
  std::vector<Column> columns_;
  bool headers_;
  size_t count_ = 0;
  std::vector<Cells> held_;
  std::vector<size_t> widths_;
};

}  // namespace kw::api
