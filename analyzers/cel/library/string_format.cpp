// 'text'.format([arguments])
#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "analyzers/cel/library/library.hpp"
#include "analyzers/cel/unicode.hpp"
#include "core/hash.hpp"
#include "core/json.hpp"

namespace kw::cel {
namespace {

using Text = std::optional<std::string>;  // empty where the clause does not take the value

constexpr int default_precision = 6;
constexpr int max_precision = 1'000;

Text whole_number(const Value& value, int base) {
  char digits[66];
  if (type_of(value) == Type::integer)
    return std::string(digits, std::to_chars(digits, std::end(digits), value.as_int(), base).ptr);
  if (type_of(value) != Type::unsigned_integer) return std::nullopt;
  return std::string(digits, std::to_chars(digits, std::end(digits), value.as_unsigned(), base).ptr);
}

Text non_finite(double number) {
  if (std::isfinite(number)) return std::nullopt;
  return std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
}

Text decimal(const Value& value) {
  if (type_of(value) != Type::real) return whole_number(value, 10);
  if (Text word = non_finite(value.as_double())) return word;
  char digits[400];
  return std::string(digits, std::to_chars(digits, std::end(digits), value.as_double(), std::chars_format::fixed).ptr);
}

Text with_precision(const Value& value, char clause, int precision) {
  if (!value.is_number()) return std::nullopt;
  const double number = value.as_double();
  if (Text word = non_finite(number)) return word;
  return clause == 'f' ? fmt::format("{:.{}f}", number, precision) : fmt::format("{:.{}e}", number, precision);
}

Text hexadecimal(const Value& value) {
  if (value.is_string()) return to_hex(value.as_string());
  const auto* bytes = unbox_if<Bytes>(value);
  return bytes != nullptr ? to_hex(bytes->data) : whole_number(value, 16);
}

Text plain(const Value& value);

Text plain_list(const List& items) {
  std::string text = "[";
  for (const Value& item : items) {
    const Text shown = plain(item);
    if (!shown) return std::nullopt;
    text.append(&item == &items.front() ? "" : ", ").append(*shown);
  }
  return text + "]";
}

Text plain_map(const Value& map) {
  std::vector<std::pair<std::string, std::string>> entries;
  for (const auto& [key, value] : entries_of(map)) {
    Text shown = plain(value);
    if (!shown) return std::nullopt;
    entries.emplace_back(to_text(key), std::move(*shown));
  }
  std::sort(entries.begin(), entries.end());
  std::string text;
  for (const auto& [key, shown] : entries) text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", key, shown);
  return "{" + text + "}";
}

Text plain(const Value& value) {
  if (value.is_number()) return decimal(value);
  switch (type_of(value)) {
    case Type::null:
    case Type::boolean:
    case Type::string:
      return to_text(value);
    case Type::list:
      return plain_list(value.items());
    case Type::map:
      return plain_map(value);
    case Type::bytes:
      return is_utf8(unbox<Bytes>(value).data) ? Text(unbox<Bytes>(value).data) : std::nullopt;
    case Type::timestamp:
    case Type::duration:
    case Type::type:
      return to_text(value.opaque()->to_json());
    default:
      return std::nullopt;
  }
}

Text format_value(const Value& value, char clause, int precision) {
  switch (clause) {
    case 's':
      return plain(value);
    case 'd':
      return decimal(value);
    case 'f':
    case 'e':
      return with_precision(value, clause, precision);
    case 'b':
      return whole_number(value.is_bool() ? Value(value.as_bool() ? 1 : 0) : value, 2);
    case 'o':
      return whole_number(value, 8);
    case 'x':
    case 'X': {
      Text digits = hexadecimal(value);
      if (digits && clause == 'X') absl::AsciiStrToUpper(&*digits);
      return digits;
    }
    default:
      return std::nullopt;
  }
}

// Removes ".N" from the start of `rest`. Negative if it is malformed.
int take_precision(std::string_view& rest) {
  if (!rest.starts_with('.')) return default_precision;
  int precision = -1;
  rest = {std::from_chars(rest.begin() + 1, rest.end(), precision).ptr, rest.end()};
  return precision <= max_precision ? precision : -1;
}

Value format(Call& call) {
  std::string result;
  std::string_view rest = call.text(0);
  auto argument = call.items(1).begin();
  for (size_t mark = 0; (mark = rest.find('%')) != std::string_view::npos; rest.remove_prefix(1)) {
    result += rest.substr(0, mark);
    rest.remove_prefix(mark + 1);
    if (rest.starts_with('%')) {
      result += '%';
      continue;
    }
    const int precision = take_precision(rest);
    if (precision < 0 || rest.empty()) return call.fail("format() found a malformed clause");
    if (argument == call.items(1).end()) return call.fail("format() has more clauses than arguments");
    if (!call.frame.charge_deep(*argument)) return {};
    const Text text = format_value(*argument, rest.front(), precision);
    if (!text) return call.fail("format() cannot write a {} as %{}", type_name(*argument), first_character(rest));
    if (!call.frame.charge_bytes(text->size())) return {};
    result += *text;
    ++argument;
  }
  return result.append(rest);
}

}  // namespace

void add_string_format(Library& library) { library.member("format", {Type::string, Type::list}, format); }

}  // namespace kw::cel
