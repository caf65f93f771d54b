#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

// Finds the bounds of JSON values without judging what is in them, so that one bad value spoils no other.
namespace kw::ingest {

struct Extent {
  size_t length = 0;
  size_t newlines = 0;
  bool closed = false;  // otherwise it broke off, at a NUL or where a line starts something else
};

// Finds the end of an object, array or string whose text is still arriving.
class ValueScanner {
 public:
  // Starts at a value's first byte.
  ValueScanner() = default;
  // Starts inside `depth` objects.
  explicit ValueScanner(int64_t depth) : depth_(depth) {}

  // Each call gives the same text, made longer. No byte is scanned more than a few times.
  std::optional<Extent> scan(std::string_view text);

  // The text lost `count` bytes that were scanned before the last 128.
  void forget(size_t count) { at_ -= count; }

 private:
  template <class Search>
  std::optional<Extent> scan(std::string_view text, Search search);

  size_t at_ = 0;
  size_t newlines_ = 0;
  int64_t depth_ = 0;
  uint64_t in_string_ = 0;  // all bits or none
  uint64_t escaped_ = 0;    // 1 if the byte at `at_` follows a backslash
};

// Whether `text` holds more than about `limit` values.
bool has_more_values(std::string_view text, size_t limit);

struct RawMember {
  std::string_view key;    // as written, without its quotes
  std::string_view value;  // if it is not `whole`, the rest of the text
  bool whole = false;
};

// Visits the members of the object that `text` starts with, for as long as `visit` returns true.
// Returns whether it reached the closing brace.
bool for_each_raw_member(std::string_view text, const std::function<bool(const RawMember&)>& visit);

}  // namespace kw::ingest
