#include "core/json.hpp"

#include <absl/container/inlined_vector.h>
#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

#include "core/bytes.hpp"
#include "core/error.hpp"

namespace kw {
namespace {

using Document = std::shared_ptr<const simdjson::dom::document>;
using Parsed = simdjson::simdjson_result<simdjson::dom::element>;

// Without a document, the result lasts until this thread's next call.
Parsed parse(std::string_view text, simdjson::dom::document* document = nullptr) {
  thread_local simdjson::dom::parser parser;
  if (text.empty()) return simdjson::EMPTY;  // its data may be null, which simdjson hands to memcpy
  if (document == nullptr) return parser.parse(text.data(), text.size());
  return parser.parse_into_document(*document, text.data(), text.size());
}

simdjson::dom::element root_or_throw(const Parsed& parsed) {
  if (parsed.error() != simdjson::SUCCESS) throw Error("invalid JSON: {}", simdjson::error_message(parsed.error()));
  return parsed.value_unsafe();
}

// The next byte from `at` on that may need an escape, or the end.
size_t skip_plain_text(std::string_view text, size_t at) {
  for (; at + sizeof(Bytes) <= text.size(); at += sizeof(Bytes)) {
    const Bytes bytes = load_bytes(&text[at]);  // signed, so all beyond ASCII is below the space
    const uint64_t special = to_bits((bytes < ' ') | (bytes == '"') | (bytes == '\\') | (bytes == 0x7f));
    if (special != 0) return at + std::countr_zero(special);
  }
  static constexpr auto is_plain = [] {
    std::array<bool, 256> plain{};
    for (int code = ' '; code < 0x7f; ++code) plain[code] = code != '"' && code != '\\';
    return plain;
  }();
  while (at < text.size() && is_plain[text[at] & 0xff]) ++at;
  return at;
}

class Printer {
 public:
  explicit Printer(int indent) : indent_(indent) {}

  std::string text(const Value& value) && {
    print(value);
    return std::move(out_);
  }

 private:
  void print(const Value& value) {
    switch (value.kind()) {
      case Value::Kind::null:
        out_ += "null";
        break;
      case Value::Kind::boolean:
        out_ += value.as_bool() ? "true" : "false";
        break;
      case Value::Kind::integer:
        out_ += fmt::format_int(value.as_int()).c_str();
        break;
      case Value::Kind::unsigned_integer:
        out_ += fmt::format_int(value.as_unsigned()).c_str();
        break;
      case Value::Kind::real:
        out_ += std::isfinite(value.as_double()) ? fmt::to_string(value.as_double()) : "null";
        break;
      case Value::Kind::string:
        append_json_string(out_, value.as_string());
        break;
      case Value::Kind::list:
        print_each('[', value.items(), ']');
        break;
      case Value::Kind::map:
        print_each('{', value.members(), '}');
        break;
      case Value::Kind::opaque:
        print(value.opaque()->to_json());
        break;
    }
  }

  void print(const Member& member) {
    append_json_string(out_, member.key);
    out_ += indent_ > 0 ? ": " : ":";
    print(member.value);
  }

  template <class Item>
  void print_each(char open, const std::vector<Item>& items, char close) {
    out_ += open;
    ++depth_;
    for (const Item& item : items) {
      if (&item != items.data()) out_ += ',';
      break_line();
      print(item);
    }
    --depth_;
    if (!items.empty()) break_line();
    out_ += close;
  }

  void break_line() {
    if (indent_ > 0) out_.append(1, '\n').append(depth_ * indent_, ' ');
  }

  std::string out_;
  size_t indent_;
  size_t depth_ = 0;
};

// With the element's document, maps are lazy. Without, all is built at once.
Value build_value(simdjson::dom::element element, const Document& document);

// Sorts the keys before it builds their values, which are then never moved.
Members build_members(simdjson::dom::object object, const Document& document) {
  struct Entry {
    uint64_t start;  // of the key, as a number that sorts like it
    std::string_view key;
    simdjson::dom::element value;
  };
  absl::InlinedVector<Entry, 16> entries;
  for (const auto [key, value] : object) {
    uint64_t start = 0;
    for (size_t i = 0; i < sizeof start; ++i) start = start << 8 | (i < key.size() ? key[i] & 0xff : 0);
    entries.push_back({start, key, value});
  }
  // The parser lays keys out in their order, so a repeated one stays last.
  std::ranges::sort(entries, [](const Entry& a, const Entry& b) {
    return a.start != b.start ? a.start < b.start : std::pair(a.key, a.key.data()) < std::pair(b.key, b.key.data());
  });
  Members members;
  members.reserve(entries.size());
  for (const Entry& entry : entries) {
    const bool is_repeated =
        &entry != &entries.back() && entry.start == (&entry)[1].start && entry.key == (&entry)[1].key;
    if (!is_repeated) members.emplace_back(std::string(entry.key), build_value(entry.value, document));
  }
  return members;
}

class ParsedMap final : public LazyMap {
 public:
  ParsedMap(simdjson::dom::object object, Document document) : object_(object), document_(std::move(document)) {}

 private:
  Members build() const override { return build_members(object_, std::exchange(document_, nullptr)); }

  simdjson::dom::object object_;
  mutable Document document_;
};

Value build_map(simdjson::dom::object object, const Document& document) {
  thread_local const Value empty = Value::map({});
  if (object.size() == 0) return empty;
  if (document) return Value(std::unique_ptr<const LazyMap>(std::make_unique<ParsedMap>(object, document)));
  return Value::sorted_map(build_members(object, document));
}

Value build_value(simdjson::dom::element element, const Document& document) {
  using Type = simdjson::dom::element_type;
  switch (element.type()) {
    case Type::OBJECT:
      return build_map(element.get_object().value_unsafe(), document);
    case Type::ARRAY: {
      const simdjson::dom::array array = element.get_array().value_unsafe();
      List items;
      items.reserve(array.size());
      for (const auto item : array) items.push_back(build_value(item, document));
      return Value::list(std::move(items));
    }
    case Type::STRING:
      return element.get_string().value_unsafe();
    case Type::INT64:
      return element.get_int64().value_unsafe();
    case Type::UINT64:
      return Value::unsigned_integer(element.get_uint64().value_unsafe());
    case Type::DOUBLE:
      return element.get_double().value_unsafe();
    case Type::BOOL:
      return element.get_bool().value_unsafe();
    default:
      return {};
  }
}

}  // namespace

Value to_value(simdjson::dom::element element) { return build_value(element, nullptr); }

Value parse_json(std::string_view text) { return to_value(root_or_throw(parse(text))); }

Value parse_json_lazily(std::string_view text) {
  auto document = std::make_shared<simdjson::dom::document>();
  const simdjson::dom::element root = root_or_throw(parse(text, document.get()));
  return build_value(root, std::move(document));
}

std::optional<Value> try_parse_json(std::string_view text) {
  const auto result = parse(text);
  if (result.error() != simdjson::SUCCESS) return std::nullopt;
  return to_value(result.value_unsafe());
}

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  size_t copied = 0;
  for (size_t i = 0; (i = skip_plain_text(text, i)) < text.size(); ++i) {
    unsigned char code = text[i];
    const bool c1_control = code == 0xc2 && i + 1 < text.size() && (text[i + 1] & 0xe0) == 0x80;
    if (code >= 0x20 && code != '"' && code != '\\' && code != 0x7f && !c1_control) continue;
    out.append(text, copied, i - copied);
    if (c1_control) code = text[++i];
    copied = i + 1;
    if (code == '"' || code == '\\') {
      out.append(1, '\\').append(1, static_cast<char>(code));
    } else if (code == '\n') {
      out += "\\n";
    } else {
      fmt::format_to(std::back_inserter(out), "\\u{:04x}", code);
    }
  }
  out.append(text, copied) += '"';
}

std::string to_json(const Value& value, int indent) { return Printer(indent).text(value); }

std::string to_text(const Value& value) { return value.is_string() ? std::string(value.as_string()) : to_json(value); }

}  // namespace kw
