#include "ingest/envelopes/json_writer.hpp"

#include <algorithm>

#include "core/bytes.hpp"
#include "core/json.hpp"

namespace kw::ingest {
namespace {

// Copies `text` up to its first byte that JSON escapes, and returns how far that is. May write 16 bytes more.
size_t copy_plain(std::string_view text, char* to) {
  size_t at = 0;
  for (; at + sizeof(Bytes) <= text.size(); at += sizeof(Bytes)) {
    const Bytes bytes = load_bytes(&text[at]);
    std::memcpy(to + at, &bytes, sizeof bytes);
    const uint64_t special = to_bits((bytes == '"') | (bytes == '\\') | ((bytes & ~0x1f) == 0));
    if (special != 0) return at + std::countr_zero(special);
  }
  for (; at < text.size() && text[at] != '"' && text[at] != '\\' && (text[at] & ~0x1f) != 0; ++at) to[at] = text[at];
  return at;
}

}  // namespace

// Makes room for `length` bytes and returns where they go.
char* JsonWriter::start_value(size_t length) {
  const size_t needed = size_ + length + 2 * simdjson::SIMDJSON_PADDING;
  if (buffer_.size() < needed) buffer_.resize(needed + needed / 2);
  const char last = size_ == 0 ? ':' : buffer_[size_ - 1];
  if (last != ':' && last != '{' && last != '[') buffer_[size_++] = ',';
  return &buffer_[size_];
}

JsonWriter& JsonWriter::open(char bracket) {
  *start_value(1) = bracket;
  ++size_;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  if (buffer_.size() <= size_ + simdjson::SIMDJSON_PADDING) buffer_.resize(2 * buffer_.size());
  buffer_[size_++] = bracket;
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) { return string(name).close(':'); }

JsonWriter& JsonWriter::string(std::string_view text) {
  constexpr size_t longest_escape = 6;
  char* to = start_value(text.size() * longest_escape + 2);
  *to++ = '"';
  while (true) {
    const size_t plain = copy_plain(text, to);
    to += plain;
    if (plain == text.size()) break;
    const char special = text[plain];
    if (special == '"' || special == '\\') {
      *to++ = '\\';
      *to++ = special;
    } else {
      to = std::copy_n("\\u00", 4, to);
      *to++ = static_cast<char>('0' + (special >> 4));
      *to++ = "0123456789abcdef"[special & 0xf];
    }
    text.remove_prefix(plain + 1);
  }
  *to++ = '"';
  size_ = to - buffer_.data();
  return *this;
}

JsonWriter& JsonWriter::value(element value) {
  using Type = simdjson::dom::element_type;
  switch (value.type()) {
    case Type::OBJECT:
      open('{');
      for_each_member(value, [this](std::string_view name, element member) { key(name).value(member); });
      return close('}');
    case Type::ARRAY:
      open('[');
      for_each_item(value, [this](element item) { this->value(item); });
      return close(']');
    case Type::STRING:
      return string(text_of(value));
    default:
      return raw(to_json(to_value(value)));
  }
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  char* const to = start_value(json.size());
  size_ += json.copy(to, json.size());
  return *this;
}

JsonWriter& JsonWriter::member(std::string_view name, std::string_view text) {
  return text.empty() ? *this : key(name).string(text);
}

}  // namespace kw::ingest
