#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>

#include "core/bytes.hpp"
#include "core/json.hpp"
#include "ingest/envelopes/salvage.hpp"
#include "ingest/limits.hpp"
#include "ingest/stream/filter.hpp"

namespace kw::ingest {
namespace {

constexpr size_t max_columns = 4096;

// One row as RFC 4180 has it, read line by line because a quoted field may hold newlines.
class Row {
 public:
  explicit Row(char delimiter) : delimiter_(delimiter) {}

  void add_line(std::string_view line) {
    size_ += line.size() + 1;
    bool at_start = !in_quotes_;
    if (in_quotes_) fields.back() += '\n';
    for (size_t at = 0; at < line.size(); ++at) {
      const char letter = line[at];
      if (in_quotes_) {
        in_quotes_ = letter != '"' || line.substr(at + 1).starts_with('"');
        if (in_quotes_) fields.back() += line[at += letter == '"' ? 1 : 0];
      } else if (letter == delimiter_) {
        if (fields.size() < max_columns) fields.emplace_back();
        at_start = true;
      } else if (!at_start || letter != ' ') {
        in_quotes_ = at_start && letter == '"';
        if (!in_quotes_) fields.back() += letter;
        at_start = false;
      }
    }
  }

  bool is_open() const { return in_quotes_; }
  size_t size() const { return size_; }

  std::vector<std::string> fields = {""};

 private:
  char delimiter_;
  bool in_quotes_ = false;
  size_t size_ = 0;
};

// The names in `line`, if it is a header with a column for the event.
std::vector<std::string> column_names(std::string_view line, char delimiter) {
  static constexpr const char* event_columns[] = {"@message", "message", "log", "log_s", "_raw", "AuditId"};
  Row row(delimiter);
  row.add_line(line);
  bool has_event = false;
  for (std::string& name : row.fields) {
    name = std::string(absl::StripAsciiWhitespace(name.substr(0, name.find(" [UTC]"))));
    const auto* known = std::ranges::find_if(event_columns, [&](auto* to) { return absl::EqualsIgnoreCase(name, to); });
    if (known == std::end(event_columns)) continue;
    name = *known;
    has_event = true;
  }
  return has_event ? row.fields : std::vector<std::string>();
}

class CsvFilter final : public LineFilter {
 public:
  CsvFilter(std::vector<std::string> columns, char delimiter, uint64_t header_line)
      : columns_(std::move(columns)), delimiter_(delimiter), header_line_(header_line), row_(delimiter) {}

 private:
  void add_line(std::string_view line) override {
    if (line_number() <= header_line_) return;
    if (row_.is_open() && (is_whole_row(line) || row_.size() > max_event_bytes)) finish();
    if (!row_.is_open()) first_line_ = line_number();
    row_.add_line(line);
    if (!row_.is_open()) finish();
  }

  void finish() override {
    if (row_.is_open()) {
      write(unreadable_json("the CSV row has a quote that is never closed"), first_line_);
    } else if (std::ranges::any_of(row_.fields, [](const std::string& field) { return !field.empty(); })) {
      write(row_as_json(), first_line_);
    }
    row_ = Row(delimiter_);
  }

  bool is_whole_row(std::string_view line) const {
    Row row(delimiter_);
    row.add_line(line);
    return !row.is_open() && row.fields.size() == columns_.size() && contains(line, "auditID") &&
           contains(line, "verb");
  }

  std::string row_as_json() const {
    std::string json;
    for (size_t i = 0; i < std::min(columns_.size(), row_.fields.size()); ++i) {
      append_json_string(json += i == 0 ? '{' : ',', columns_[i]);
      const std::string_view field = row_.fields[i];
      append_json_string(json += ':', field.substr(0, field.find_last_not_of(' ') + 1));
    }
    return json += '}';
  }

  std::vector<std::string> columns_;
  char delimiter_;
  uint64_t header_line_;
  Row row_;
  uint64_t first_line_ = 0;
};

}  // namespace

std::unique_ptr<Filter> csv_filter(const std::vector<std::string_view>& lines) {
  for (size_t i = 0; i < lines.size() && lines[i].find('{') == std::string_view::npos; ++i) {
    for (const char delimiter : {',', ';', '\t', '|'}) {
      auto columns = column_names(lines[i], delimiter);
      if (!columns.empty()) return std::make_unique<CsvFilter>(std::move(columns), delimiter, i + 1);
    }
  }
  return nullptr;
}

}  // namespace kw::ingest
