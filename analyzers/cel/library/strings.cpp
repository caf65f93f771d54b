// Indexes into strings count characters.
#include <absl/strings/ascii.h>

#include <algorithm>
#include <cstring>

#include "analyzers/cel/library/library.hpp"
#include "analyzers/cel/unicode.hpp"

namespace kw::cel {
namespace {

using enum Type;

constexpr size_t nowhere = std::string_view::npos;

// In linear time, which string_view::find does not promise.
size_t find(std::string_view text, std::string_view wanted, size_t from = 0) {
  const void* found = memmem(text.data() + from, text.size() - from, wanted.data(), wanted.size());
  return found != nullptr ? static_cast<const char*>(found) - text.data() : nowhere;
}

// The byte offset of the character that argument `index` numbers; `otherwise` if there is no such argument.
std::optional<size_t> offset_argument(Call& call, size_t index, size_t otherwise) {
  if (index >= call.size()) return otherwise;
  const auto offset = byte_offset(call.text(0), call.integer(index));
  if (!offset) call.fail("index out of range: {}", call.integer(index));
  return offset;
}

// A negative or missing count is no limit.
uint64_t limit_argument(Call& call, size_t index) {
  return index < call.size() && call.integer(index) >= 0 ? call.integer(index) : UINT64_MAX;
}

Value character_index(std::string_view text, size_t offset) {
  return offset == nowhere ? Value(-1) : Value(count_characters(text.substr(0, offset)));
}

Value char_at(Call& call) {
  const auto offset = offset_argument(call, 1, 0);
  return offset ? first_character(call.text(0).substr(*offset)) : "";
}

Value index_of(Call& call) {
  const auto from = offset_argument(call, 2, 0);
  return from ? character_index(call.text(0), find(call.text(0), call.text(1), *from)) : Value();
}

Value last_index_of(Call& call) {
  const auto from = offset_argument(call, 2, call.text(0).size());
  if (!from || !call.frame.charge_bytes(*from * (call.text(1).size() / 100))) return {};
  return character_index(call.text(0), call.text(0).rfind(call.text(1), *from));
}

Value substring(Call& call) {
  const auto start = offset_argument(call, 1, 0);
  const auto end = offset_argument(call, 2, call.text(0).size());
  if (!start || !end) return {};
  if (*start > *end) return call.fail("invalid substring range: {} to {}", call.integer(1), call.integer(2));
  return call.text(0).substr(*start, *end - *start);
}

Value replace(Call& call) {
  const std::string_view text = call.text(0), old = call.text(1), replacement = call.text(2);
  std::string result;
  size_t copied = 0, from = 0;
  for (uint64_t left = limit_argument(call, 3); left > 0 && from <= text.size(); --left) {
    const size_t found = find(text, old, from);
    if (found == nowhere || !call.frame.charge(replacement.size() / 10)) break;
    result.append(text.substr(copied, found - copied)).append(replacement);
    copied = found + old.size();
    // The empty string matches before each character, and at the end.
    from = old.empty() ? found + std::max<size_t>(first_character(text.substr(found)).size(), 1) : copied;
  }
  return result.append(text.substr(copied));
}

Value split(Call& call) {
  std::string_view rest = call.text(0);
  const std::string_view separator = call.text(1);
  const uint64_t limit = limit_argument(call, 2);
  List parts;
  if (limit == 0 || (rest.empty() && separator.empty())) return Value::list({});
  while (parts.size() + 1 < limit && call.frame.charge(1)) {
    const size_t end = separator.empty() ? first_character(rest).size() : find(rest, separator);
    if (end >= rest.size()) break;
    parts.emplace_back(rest.substr(0, end));
    rest.remove_prefix(end + separator.size());
  }
  parts.emplace_back(rest);
  return Value::list(std::move(parts));
}

Value join(Call& call) {
  const std::string_view separator = call.size() > 1 ? call.text(1) : "";
  if (!call.frame.charge_bytes(separator.size() * call.items(0).size())) return {};
  std::string joined;
  for (const Value& item : call.items(0)) {
    if (!item.is_string()) return call.fail("join() takes a list of strings, and this has a {}", type_name(item));
    if (&item != &call.items(0).front()) joined += separator;
    joined += item.as_string();
  }
  return joined;
}

// Unicode's White_Space.
bool is_blank(std::string_view character) {
  constexpr std::string_view blanks =
      " \t\n\v\f\r\u0085\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029"
      "\u202f\u205f\u3000";
  return blanks.find(character) != nowhere;
}

Value trim(Call& call) {
  const std::string_view text = call.text(0);
  size_t start = text.size(), end = text.size();
  for (size_t at = 0; at < text.size();) {
    const std::string_view character = first_character(text.substr(at));
    if (!is_blank(character)) {
      start = std::min(start, at);
      end = at + character.size();
    }
    at += character.size();
  }
  return text.substr(start, end - start);
}

Value reverse(Call& call) {
  std::string reversed(call.text(0).size(), '\0');
  for (std::string_view rest = call.text(0); !rest.empty();) {
    const std::string_view character = first_character(rest);
    rest.remove_prefix(character.size());
    character.copy(reversed.data() + rest.size(), character.size());
  }
  return reversed;
}

Value quote(Call& call) {
  constexpr std::string_view escaped = "\a\b\f\n\r\t\v\\\"";
  constexpr std::string_view letters = "abfnrtv\\\"";
  std::string quoted = "\"";
  for (const char byte : call.text(0)) {
    const size_t index = escaped.find(byte);
    if (index != nowhere) quoted += '\\';
    quoted += index != nowhere ? letters[index] : byte;
  }
  return quoted + '"';
}

template <bool at_start>
Value has_affix(Call& call) {
  const std::string_view text = call.text(0), affix = call.text(1);
  return call.frame.charge_bytes(affix.size()) && (at_start ? text.starts_with(affix) : text.ends_with(affix));
}

}  // namespace

void add_strings(Library& library) {
  library.member("contains", {string, string},
                 [](Call& call) -> Value { return find(call.text(0), call.text(1)) != nowhere; });
  library.member("startsWith", {string, string}, has_affix<true>, Cost::own);
  library.member("endsWith", {string, string}, has_affix<false>, Cost::own);
  library.member("charAt", {string, integer}, char_at);
  library.member("indexOf", {string, string}, index_of);
  library.member("indexOf", {string, string, integer}, index_of);
  library.member("lastIndexOf", {string, string}, last_index_of);
  library.member("lastIndexOf", {string, string, integer}, last_index_of);
  library.member("lowerAscii", {string},
                 [](Call& call) -> Value { return absl::AsciiStrToLower(std::string(call.text(0))); });
  library.member("upperAscii", {string},
                 [](Call& call) -> Value { return absl::AsciiStrToUpper(std::string(call.text(0))); });
  library.member("replace", {string, string, string}, replace);
  library.member("replace", {string, string, string, integer}, replace);
  library.member("split", {string, string}, split);
  library.member("split", {string, string, integer}, split);
  library.member("substring", {string, integer}, substring);
  library.member("substring", {string, integer, integer}, substring);
  library.member("trim", {string}, trim);
  library.member("reverse", {string}, reverse);
  library.member("join", {list}, join);
  library.member("join", {list, string}, join);
  library.global("strings.quote", {string}, quote);
}

}  // namespace kw::cel
