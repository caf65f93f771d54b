#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

#include "api/pages/page.hpp"
#include "api/render/phrases.hpp"
#include "core/text.hpp"

namespace kw::api {
namespace {

std::string indented(std::string_view text) {
  std::string block;
  for (const std::string& line : std::vector<std::string>(absl::StrSplit(std::string(text), '\n', absl::SkipEmpty()))) {
    block += "    " + printable(line) + '\n';
  }
  return block;
}

std::vector<std::string> texts_of(const Cell& cell) {
  std::vector<std::string> texts;
  for (const Line& line : cell.lines) {
    if (!line.text.empty()) texts.push_back(printable(line.text));
  }
  return texts;
}

// Those with text: the others hold only charts.
std::vector<size_t> text_columns(const Table& table) {
  std::vector<size_t> columns;
  for (size_t i = 0; i < table.headers.size(); ++i) {
    if (std::ranges::any_of(table.rows, [&](const auto& row) { return !texts_of(row[i]).empty(); }))
      columns.push_back(i);
  }
  return columns;
}

class MarkdownPage final : public Page {
 public:
  void heading(int level, std::string_view text, std::string_view /*anchor*/) override {
    out_ += fmt::format("{} {}\n\n", std::string(level, '#'), escaped(text));
  }

  void paragraph(std::string_view text, Tone tone) override {
    out_ += fmt::format("{}{}\n\n", tone >= Tone::good ? "> " : "", escaped(text));
  }

  void table(const Table& table) override {
    if (table.rows.empty()) return;
    const std::vector<size_t> columns = text_columns(table);
    const auto add_row = [&](const auto& cell_at) {
      for (const size_t column : columns) out_ += fmt::format("| {} ", cell_at(column));
      out_ += "|\n";
    };
    add_row([&](size_t column) { return escaped(table.headers[column]); });
    add_row([](size_t) { return "---"; });
    for (const auto& row : table.rows) {
      add_row([&](size_t column) { return escaped(absl::StrJoin(texts_of(row[column]), " · ")); });
    }
    out_ += '\n';
  }

  // No content can end an indented block, as it could a fenced one.
  void code(std::string_view text) override { out_ += indented(text) + '\n'; }

  std::string finish() override { return std::move(out_); }

 private:
  static std::string escaped(std::string_view text) {
    std::string result;
    for (const char each : printable(text)) {
      if (std::string_view("\\`*_[]<>|&~#$").find(each) != std::string_view::npos) result += '\\';
      result += each;
    }
    return absl::StrReplaceAll(result, {{"://", "\\://"}, {"www.", "www\\."}});
  }

  std::string out_;
};

class TextPage final : public Page {
 public:
  void heading(int level, std::string_view text, std::string_view /*anchor*/) override {
    const std::string shown = printable(text);
    out_ +=
        fmt::format("{}\n{}\n", shown, level > 2 ? "" : std::string(width_of(shown), level == 1 ? '=' : '-') + '\n');
  }

  void paragraph(std::string_view text, Tone /*tone*/) override {
    for (const std::string& line : wrapped(printable(text), page_width)) out_ += line + '\n';
    out_ += '\n';
  }

  void table(const Table& table) override {
    if (table.rows.empty()) return;
    const std::vector<size_t> columns = text_columns(table);
    std::vector<std::vector<std::string>> grid(1);
    for (const size_t column : columns) grid[0].push_back(absl::AsciiStrToUpper(table.headers[column]));
    for (const auto& row : table.rows) add_lines(row, columns, grid);

    std::vector<size_t> widths(columns.size());
    for (const auto& line : grid) {
      for (size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], width_of(line[i]));
    }
    for (const auto& line : grid) {
      std::string text;
      for (size_t i = 0; i < line.size(); ++i) text.append(line[i]).append(widths[i] - width_of(line[i]) + 2, ' ');
      absl::StripTrailingAsciiWhitespace(&text);
      out_ += text + '\n';
    }
    out_ += '\n';
  }

  void code(std::string_view text) override { out_ += indented(text) + '\n'; }

  std::string finish() override { return out_.substr(0, out_.size() - 1); }

 private:
  static constexpr size_t page_width = 110, cell_width = 80;

  static std::vector<std::string> wrapped(const std::string& text, size_t width) {
    std::vector<std::string> lines(1);
    for (const std::string& word : std::vector<std::string>(absl::StrSplit(text, ' '))) {
      if (!lines.back().empty() && width_of(lines.back()) + width_of(word) >= width) lines.emplace_back();
      lines.back().append(lines.back().empty() ? "" : " ").append(word);
    }
    return lines;
  }

  static void add_lines(const std::vector<Cell>& row, const std::vector<size_t>& columns,
                        std::vector<std::vector<std::string>>& grid) {
    const size_t top = grid.size();
    for (size_t i = 0; i < columns.size(); ++i) {
      size_t at = top;
      for (const std::string& text : texts_of(row[columns[i]])) {
        for (std::string& line : wrapped(text, cell_width)) {
          if (at == grid.size()) grid.emplace_back(columns.size());
          grid[at++][i] = std::move(line);
        }
      }
    }
  }

  std::string out_;
};

}  // namespace

std::unique_ptr<Page> markdown_page() { return std::make_unique<MarkdownPage>(); }
std::unique_ptr<Page> text_page() { return std::make_unique<TextPage>(); }

}  // namespace kw::api
