#include "analyzers/cel/unicode.hpp"

#include <simdjson.h>

#include <algorithm>

namespace kw::cel {
namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) != 0x80; }

}  // namespace

bool is_utf8(std::string_view text) { return text.empty() || simdjson::validate_utf8(text); }

size_t count_characters(std::string_view text) { return std::count_if(text.begin(), text.end(), starts_character); }

std::string_view first_character(std::string_view text) {
  if (text.empty()) return text;
  return {text.begin(), std::find_if(text.begin() + 1, text.end(), starts_character)};
}

std::optional<size_t> byte_offset(std::string_view text, int64_t index) {
  size_t offset = 0;
  for (; index > 0 && offset < text.size(); --index) offset += first_character(text.substr(offset)).size();
  return index == 0 ? std::optional(offset) : std::nullopt;
}

bool append_character(std::string& out, uint32_t code) {
  if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return false;
  constexpr uint32_t lead_bits[] = {0x00, 0xc0, 0xe0, 0xf0};
  int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  out += static_cast<char>(lead_bits[trailing] | code >> (6 * trailing));
  while (trailing-- > 0) out += static_cast<char>(0x80 | (code >> (6 * trailing) & 0x3f));
  return true;
}

}  // namespace kw::cel
