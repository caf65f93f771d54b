#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace kw {

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  for (const std::string_view choice : choices) {
    if (choice == text) return true;
  }
  return false;
}

// The candidate that `word` most likely misspells, or "" if none is close.
std::string_view nearest_spelling(std::string_view word, const std::vector<std::string_view>& candidates);

// "; did you mean 'x'?", or "".
std::string spelling_hint(std::string_view word, const std::vector<std::string_view>& candidates);

// `text` with control and bidirectional-override characters spelt out, so that a terminal shows them as text.
std::string printable(std::string_view text);

// Matches `text` against a pattern in which `*` stands for any run of characters.
bool glob_match(std::string_view pattern, std::string_view text);

// The decoded values of one parameter in a URI's query, in order.
std::vector<std::string> query_values(std::string_view uri, std::string_view name);

}  // namespace kw
