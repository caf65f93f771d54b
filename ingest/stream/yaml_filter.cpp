#include <algorithm>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/yaml.hpp"
#include "ingest/envelopes/salvage.hpp"
#include "ingest/stream/filter.hpp"

namespace kw::ingest {
namespace {

constexpr size_t npos = std::string_view::npos;

// yaml-cpp needs some 500 bytes for each value, so long lists are parsed in parts.
constexpr size_t part_bytes = size_t{64} << 10;
constexpr size_t max_document_bytes = size_t{4} << 20;
constexpr int max_document_values = 120'000;

bool is_blank(std::string_view line) {
  const size_t first = line.find_first_not_of(" \t\r");
  return first == npos || line[first] == '#';
}

bool is_marker(std::string_view line) {
  return (line.starts_with("---") || line.starts_with("...")) && is_blank(line.substr(3));
}

class YamlFilter final : public LineFilter {
  void add_line(std::string_view line) override {
    if (is_marker(line) || line.starts_with('%')) return finish();
    if (!is_blank(line)) follow_list(line);
    if (in_trailer_ || (document_.empty() && is_blank(line))) return;
    if (document_.empty()) first_line_ = line_number();
    if (document_.size() <= max_document_bytes) document_.append(line) += '\n';
  }

  void finish() override {
    write_part();
    in_list_ = was_cut_ = in_trailer_ = false;
    item_indent_ = npos;
  }

  // Watches for a list that is the document or its `items`, and ends a long part where an item starts.
  void follow_list(std::string_view line) {
    const size_t indent = line.find_first_not_of(' ');
    const bool is_item = line.substr(indent).starts_with("- ") || line.substr(indent) == "-";
    if (indent == 0 && !is_item) {
      in_list_ = line.starts_with("items:");
      in_trailer_ = was_cut_;
    } else if (is_item && (in_list_ || document_.empty()) && indent <= item_indent_) {
      in_list_ = true;
      item_indent_ = indent;
      if (document_.size() < part_bytes) return;
      write_part();
      was_cut_ = true;
    }
  }

  bool is_too_large() const {
    const auto starts_value = [](char letter) {
      return letter == '\n' || letter == ',' || letter == '[' || letter == '{';
    };
    return document_.size() > max_document_bytes ||
           std::ranges::count_if(document_, starts_value) > max_document_values;
  }

  void write_part() {
    try {
      if (is_too_large()) throw Error("it is too large for YAML; export it as JSON");
      for (const Value& value : parse_yaml(document_, "YAML")) write(to_json(value), first_line_);
    } catch (const Error& error) {
      write(unreadable_json(fmt::format("the document that starts here cannot be read: {}", error.what())),
            first_line_);
    }
    document_.clear();
  }

  std::string document_;
  uint64_t first_line_ = 0;
  size_t item_indent_ = npos;
  bool in_list_ = false;
  bool was_cut_ = false;
  bool in_trailer_ = false;  // what follows a list that was cut into parts
};

}  // namespace

std::unique_ptr<Filter> yaml_filter(const std::vector<std::string_view>& lines) {
  // Any "word: text" is YAML, and so is a line behind a node's name. Ours start with one of few keys.
  static constexpr std::string_view first_keys[] = {
      "annotations:", "apiVersion:",   "auditID:",   "httpRequest:", "impersonatedUser:",
      "insertId:",    "items:",        "kind:",      "labels:",      "level:",
      "logName:",     "metadata:",     "objectRef:", "operation:",   "resource:",
      "timestamp:",   "protoPayload:", "user:",      "verb:"};
  const auto first = std::ranges::find_if(
      lines, [](std::string_view line) { return !is_blank(line) && !is_marker(line) && !line.starts_with('%'); });
  if (first == lines.end()) return nullptr;
  const std::string_view key = first->substr(std::min(first->find_first_not_of("- "), first->size()));
  const bool is_yaml = std::ranges::any_of(first_keys, [&](std::string_view known) { return key.starts_with(known); });
  return is_yaml ? std::make_unique<YamlFilter>() : nullptr;
}

}  // namespace kw::ingest
