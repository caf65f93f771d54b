#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Gets what it can out of JSON that does not parse.
namespace kw::ingest {

// A JSON string that stands for a record or a body that could not be read, and says why.
std::string unreadable_json(std::string_view cause);
// The cause, if `text` is the value of such a string.
std::optional<std::string_view> unreadable_cause(std::string_view text);

// A whole value with each body that does not parse made `unreadable_json`.
// Elsewhere, bytes and escapes that are no Unicode become U+FFFD. Nothing if that is not enough.
std::optional<std::string> repair(std::string_view text);

enum class Cut : uint8_t {
  end,      // whole bodies before the cut stay
  middle,   // the bodies go; the times and annotations behind them stay
  nothing,  // the bodies go all the same
};

// What is left of an event that lost a part, with `unreadable_json` for each body that goes.
std::optional<std::string> salvage_cut_event(std::string_view text, Cut cut, std::string_view cause);

// Whether `text` is the start of an event, up to a point before anything that could be secret.
bool is_harmless(std::string_view text);

}  // namespace kw::ingest
