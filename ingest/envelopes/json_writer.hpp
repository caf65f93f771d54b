#pragma once

#include <string>
#include <string_view>

#include "core/dom.hpp"

namespace kw::ingest {

// Writes one line of JSON, putting the commas in. Reuse it: it keeps its memory.
class JsonWriter {
 public:
  void clear() { size_ = 0; }
  // Followed by simdjson's padding, and valid until the next write.
  std::string_view text() const { return {buffer_.data(), size_}; }

  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);
  JsonWriter& key(std::string_view name);
  JsonWriter& string(std::string_view text);
  JsonWriter& value(element value);
  JsonWriter& raw(std::string_view json);

  // Writes nothing if `text` is empty.
  JsonWriter& member(std::string_view name, std::string_view text);

 private:
  char* start_value(size_t length);

  std::string buffer_;
  size_t size_ = 0;
};

}  // namespace kw::ingest
