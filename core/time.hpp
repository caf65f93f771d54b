#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace kw {

using Time = int64_t;      // microseconds since 1970, UTC
using Duration = int64_t;  // microseconds

constexpr Duration one_second = 1'000'000;
constexpr Duration one_minute = 60 * one_second;
constexpr Duration one_hour = 60 * one_minute;
constexpr Duration one_day = 24 * one_hour;

// Bounds for open ranges, with room to add a duration.
constexpr Time earliest_time = std::numeric_limits<Time>::min() / 2;
constexpr Time latest_time = std::numeric_limits<Time>::max() / 2;

Time now();

// RFC 3339, with any number of fraction digits. A space may stand for the T, and no zone means UTC.
Time parse_time_or(std::string_view text, Time otherwise);
inline std::optional<Time> parse_time(std::string_view text) {
  const Time time = parse_time_or(text, earliest_time);
  return time != earliest_time ? std::optional(time) : std::nullopt;
}

// "2027-01-02T14:38:30.123456Z", as the apiserver writes it.
constexpr size_t formatted_time_length = 27;
std::string format_time(Time time);
void append_time(std::string& out, Time time);

// Go's durations ("90s", "1h30m"), plus whole days and weeks ("7d", "2w", "1d12h").
std::optional<Duration> parse_duration(std::string_view text);

// Rounded for people: "0.7 s", "12 min", "3 h", "5 d".
std::string format_duration(Duration duration);

// What a user types for a moment: RFC 3339, a date, or a duration before now. Throws Error.
Time parse_moment(std::string_view text);

}  // namespace kw
