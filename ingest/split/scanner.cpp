#include "ingest/split/scanner.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "ingest/split/wide_bytes.hpp"

namespace kw::ingest {
namespace {

constexpr std::string_view spaces = " \t\r\n";

// The bytes that a backslash escapes. `carry` says so of this block's first byte, and then of the next block's.
uint64_t escaped_bytes(uint64_t backslashes, uint64_t& carry) {
  uint64_t escaped = std::exchange(carry, 0);
  if ((backslashes & (backslashes << 1 | escaped)) == 0) {
    carry = backslashes >> 63;
    return escaped | backslashes << 1;
  }
  for (backslashes &= ~escaped; backslashes != 0;) {
    const uint64_t first = backslashes & -backslashes;
    escaped |= first << 1;
    carry = first >> 63;
    backslashes &= ~(first | first << 1);
  }
  return escaped;
}

// Sets the bits from each opening quote up to its closing one.
uint64_t between(uint64_t quotes) {
#pragma GCC unroll 6
  for (int shift = 1; shift < 64; shift *= 2) quotes ^= quotes << shift;
  return quotes;
}

// No less than how far these brackets take the depth below where it was. Each sum carries an opening bracket up to the
// next closing one, which it cancels.
int deepest_fall(uint64_t opening, uint64_t closing) {
  for (int round = 0; round < 2; ++round) {
    const uint64_t sum = ~closing + opening;
    opening &= sum;
    closing &= ~sum;
  }
  return std::popcount(closing);
}

// Whether the line after text[newline] is no continuation of a value, however that is indented.
bool starts_record(std::string_view text, size_t newline) {
  const char first = text[newline + 1];
  if (first <= ' ' && first >= 0) return false;
  if (first == '{' && text[newline + 2] == '"') return true;
  if (std::string_view("\"}],").find(first) != std::string_view::npos) return false;
  const size_t previous = text.find_last_not_of(spaces, newline);
  return previous == std::string_view::npos || std::string_view("[,:").find(text[previous]) == std::string_view::npos;
}

std::string_view skip_spaces(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(spaces), text.size()));
}

// The length of the value that `text` starts with, if it is all there.
std::optional<size_t> value_length(std::string_view text) {
  if (text.substr(0, 1).find_first_of("{[\"") == 0) {
    const auto extent = ValueScanner().scan(text);
    return extent && extent->closed ? std::optional(extent->length) : std::nullopt;
  }
  const size_t end = text.find_first_of(",} \t\r\n");
  return end == std::string_view::npos || end == 0 ? std::nullopt : std::optional(end);
}

}  // namespace

std::optional<Extent> ValueScanner::scan(std::string_view text) {
  return with_best_search([&](auto search) {
    ValueScanner local = *this;  // stays in registers
    const auto extent = local.scan(text, search);
    *this = local;
    return extent;
  });
}

template <class Search>
std::optional<Extent> ValueScanner::scan(std::string_view text, Search search) {
  std::array<char, wide_bytes> padded;
  while (at_ < text.size()) {
    const char* block = &text[at_];
    if (text.size() - at_ < wide_bytes) {
      padded.fill(' ');
      text.copy(padded.data(), wide_bytes, at_);
      block = padded.data();
    }

    // Works on a copy: a block that is not all there is scanned again.
    ValueScanner next = *this;
    const uint64_t quotes =
        search.either(block, '"', '"') & ~escaped_bytes(search.either(block, '\\', '\\'), next.escaped_);
    const uint64_t inside = between(quotes) ^ in_string_;
    next.in_string_ = -(inside >> 63);
    next.at_ += wide_bytes;

    const uint64_t opening = search.either(block, '{', '[') & ~inside;
    const uint64_t closing = search.either(block, '}', ']') & ~inside;
    const uint64_t breaks = search.either(block, '\n', '\0');
    const bool is_string = depth_ == 0 && text[0] == '"';
    uint64_t marks = (is_string ? quotes & ~inside : opening | closing) | breaks;
    // In most blocks the value cannot end, and its brackets need only be counted.
    if (breaks == 0 && depth_ > deepest_fall(opening, closing)) {
      next.depth_ += std::popcount(opening) - std::popcount(closing);
      marks = 0;
    }
    for (; marks != 0; marks &= marks - 1) {
      const int bit = std::countr_zero(marks);
      const size_t at = at_ + bit;
      if ((breaks >> bit & 1) == 0) {
        next.depth_ += (text[at] & 2) - 1;  // this bit is set in { and [ but not in } and ]
        if (is_string || next.depth_ <= 0) return Extent{at + 1, next.newlines_, true};
        continue;
      }
      const bool cuts_string = (inside >> bit & 1) != 0;
      if (text[at] == '\0' || (cuts_string && next.newlines_ == 0)) return Extent{at, next.newlines_, false};
      if (const auto rest = text.substr(at + 1); rest.empty() || rest == "{") return std::nullopt;
      if (starts_record(text, at)) return Extent{at, next.newlines_, false};
      ++next.newlines_;
      if (cuts_string) {
        // No string holds a newline, so this line lost a quote and the next starts afresh.
        next.at_ = at + 1;
        next.in_string_ = next.escaped_ = 0;
        break;
      }
    }
    if (next.at_ > text.size()) break;
    *this = next;
  }
  return std::nullopt;
}

bool has_more_values(std::string_view text, size_t limit) {
  if (text.size() <= 2 * limit) return false;
  size_t values = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      in_string = !in_string;
    } else if (!in_string && (text[at] == ',' || text[at] == '[' || text[at] == '{')) {
      ++values;
    }
  }
  return values > limit;
}

bool for_each_raw_member(std::string_view text, const std::function<bool(const RawMember&)>& visit) {
  for (char separator = '{'; text.starts_with(separator); separator = ',') {
    text = skip_spaces(text.substr(1));
    const auto key_length = text.starts_with('"') ? value_length(text) : std::nullopt;
    if (!key_length) return separator == '{' && text.starts_with('}');
    const std::string_view key = text.substr(1, *key_length - 2);
    text = skip_spaces(text.substr(*key_length));
    if (!text.starts_with(':')) return false;
    text = skip_spaces(text.substr(1));
    const auto length = value_length(text);
    if (!visit({key, text.substr(0, length.value_or(text.size())), length.has_value()}) || !length) return false;
    text = skip_spaces(text.substr(*length));
    if (text.starts_with('}')) return true;
  }
  return false;
}

}  // namespace kw::ingest
