#pragma once

#include <simdjson.h>

#include <charconv>
#include <optional>
#include <string_view>

// Look-ups in parsed JSON that treat a value of the wrong type as absent, so they chain.
namespace kw {

using simdjson::dom::element;
using Field = std::optional<element>;

inline std::string_view text_of(element value) {
  std::string_view text;
  return value.get(text) == simdjson::SUCCESS ? text : std::string_view();
}

inline std::string_view text_of(const Field& field) { return field ? text_of(*field) : std::string_view(); }

// Some exports write numbers as strings.
inline int64_t integer_of(const Field& field) {
  int64_t number = 0;
  if (field && field->get(number) == simdjson::SUCCESS) return number;
  const std::string_view digits = text_of(field);
  return std::from_chars(digits.begin(), digits.end(), number).ptr == digits.end() ? number : 0;
}

inline Field child(const Field& parent, std::string_view key) {
  element found;
  return parent && (*parent)[key].get(found) == simdjson::SUCCESS ? Field(found) : std::nullopt;
}

template <class Visit>
void for_each_member(const Field& field, Visit visit) {
  if (!field || !field->is_object()) return;
  for (const auto member : simdjson::dom::object(field->get_object().value_unsafe())) visit(member.key, member.value);
}

template <class Visit>
void for_each_item(const Field& field, Visit visit) {
  if (!field || !field->is_array()) return;
  for (const element item : simdjson::dom::array(field->get_array().value_unsafe())) visit(item);
}

}  // namespace kw
