#include "core/text.hpp"

#include <boost/url/encoding_opts.hpp>
#include <boost/url/pct_string_view.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <optional>
#include <utility>

namespace kw {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j]));
      diagonal = std::exchange(row[j + 1], std::min({row[j] + 1, row[j + 1] + 1, diagonal + (same ? 0 : 1)}));
    }
  }
  return row.back();
}

// The length of the UTF-8 sequence at the start of `text` if a terminal would act on it, else 0.
size_t control_length(std::string_view text) {
  const auto byte = [&](size_t i) { return i < text.size() ? static_cast<unsigned char>(text[i]) : 0; };
  if (byte(0) < 0x20 || byte(0) == 0x7f) return 1;
  if (byte(0) == 0xc2 && byte(1) >= 0x80 && byte(1) <= 0x9f) return 2;
  const bool bidirectional = (byte(1) == 0x80 && byte(2) >= 0xa8 && byte(2) <= 0xae) ||  // U+2028 to U+202E
                             (byte(1) == 0x81 && byte(2) >= 0xa6 && byte(2) <= 0xa9);    // U+2066 to U+2069
  return byte(0) == 0xe2 && bidirectional ? 3 : 0;
}

// Like Go's url.ParseQuery, which the apiserver uses, this gives nothing for a malformed escape.
std::optional<std::string> unescape(std::string_view text) {
  const auto encoded = boost::urls::make_pct_string_view(text);
  if (!encoded) return std::nullopt;
  boost::urls::encoding_opts options;
  options.space_as_plus = true;
  return encoded->decode(options);
}

}  // namespace

std::string_view nearest_spelling(std::string_view word, const std::vector<std::string_view>& candidates) {
  std::string_view nearest;
  size_t least = std::min<size_t>(word.size() / 3 + 2, 5);
  for (const std::string_view candidate : candidates) {
    if (std::max(word.size(), candidate.size()) - std::min(word.size(), candidate.size()) >= least) continue;
    if (const size_t distance = edit_distance(word, candidate); distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string spelling_hint(std::string_view word, const std::vector<std::string_view>& candidates) {
  const std::string_view nearest = nearest_spelling(word, candidates);
  return nearest.empty() ? "" : fmt::format("; did you mean '{}'?", nearest);
}

std::string printable(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  while (!text.empty()) {
    const size_t length = control_length(text);
    if (length == 0) shown += text.front();
    for (const unsigned char byte : text.substr(0, length)) shown += fmt::format("\\x{:02x}", byte);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return shown;
}

bool glob_match(std::string_view pattern, std::string_view text) {
  size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == text;
  if (!text.starts_with(pattern.substr(0, star))) return false;
  text.remove_prefix(star);
  pattern.remove_prefix(star + 1);
  while ((star = pattern.find('*')) != std::string_view::npos) {
    const size_t found = text.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + star);
    pattern.remove_prefix(star + 1);
  }
  return text.ends_with(pattern);
}

std::vector<std::string> query_values(std::string_view uri, std::string_view name) {
  std::vector<std::string> values;
  for (size_t mark = uri.find('?'); mark != std::string_view::npos; mark = uri.find('&')) {
    uri.remove_prefix(mark + 1);
    const std::string_view pair = uri.substr(0, uri.find('&'));
    const std::string_view key = pair.substr(0, pair.find('='));
    if (key != name && (!key.contains('%') || unescape(key) != name)) continue;
    if (pair.contains(';')) continue;  // Go drops such a pair
    if (auto value = unescape(pair.substr(std::min(key.size() + 1, pair.size())))) values.push_back(std::move(*value));
  }
  return values;
}

}  // namespace kw
