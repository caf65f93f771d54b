#include "core/time.hpp"

#include <absl/time/time.h>

#include <charconv>
#include <chrono>
#include <cstring>

#include "core/error.hpp"

namespace kw {
namespace {

namespace chrono = std::chrono;

// The number at text[at, at + count), or a negative one if any of it is not a digit.
int digits(std::string_view text, size_t at, size_t count) {
  int number = 0;
  bool valid = true;
  for (size_t i = at; i < at + count; ++i) {
    const unsigned digit = static_cast<unsigned char>(text[i]) - '0';
    valid &= digit <= 9;
    number = number * 10 + static_cast<int>(digit & 0xf);
  }
  return valid ? number : -1;
}

void put_digits(char* end, int64_t number, int count) {
  for (; count > 0; --count, number /= 10) *--end = static_cast<char>('0' + number % 10);
}

std::optional<Duration> zone_offset(std::string_view zone) {
  if (zone.empty() || zone == "Z" || zone == "z") return 0;
  const bool has_colon = zone.size() == 6 && zone[3] == ':';
  if ((!has_colon && zone.size() != 5) || (zone[0] != '+' && zone[0] != '-')) return std::nullopt;
  const int hours = digits(zone, 1, 2);
  const int minutes = digits(zone, zone.size() - 2, 2);
  if ((hours | minutes) < 0) return std::nullopt;
  return (hours * one_hour + minutes * one_minute) * (zone[0] == '-' ? -1 : 1);
}

// "2027-01-02T14:38"
constexpr size_t minute_length = 16;

std::optional<Time> parse_minute(std::string_view text) {
  if (text[4] != '-' || text[7] != '-' || text[13] != ':') return std::nullopt;
  if (text[10] != 'T' && text[10] != 't' && text[10] != ' ') return std::nullopt;
  const int year = digits(text, 0, 4), month = digits(text, 5, 2), day = digits(text, 8, 2);
  const int hour = digits(text, 11, 2), minute = digits(text, 14, 2);
  if ((year | month | day | hour | minute) < 0 || hour > 23 || minute > 59) return std::nullopt;
  const chrono::year_month_day date{chrono::year(year), chrono::month(month), chrono::day(day)};
  if (!date.ok()) return std::nullopt;
  return chrono::sys_days(date).time_since_epoch().count() * one_day + hour * one_hour + minute * one_minute;
}

// The microseconds of "30.123456", or a negative number. All eight digits are converted at once.
Duration seconds_and_fraction(const char* text) {
  uint64_t bytes = 0;
  std::memcpy(&bytes, text + 1, 8);
  bytes = ((bytes & ~0xffffULL) | (bytes & 0xff) << 8 | (text[0] & 0xff)) ^ 0x3030303030303030;
  if (text[2] != '.' || ((bytes | (bytes + 0x0606060606060606)) & 0xf0f0f0f0f0f0f0f0) != 0) return -1;
  bytes = (bytes * 10 + (bytes >> 8)) & 0x00ff00ff00ff00ff;
  bytes = (bytes * 100 + (bytes >> 16)) & 0x0000ffff0000ffff;
  return static_cast<Duration>((bytes * 10'000 + (bytes >> 32)) & 0xffffffff);
}

// A log's times come in runs of one minute, so each thread remembers the last.
struct Minute {
  char text[minute_length + 1] = "1970-01-01T00:00";
  Time time = 0;
};

}  // namespace

Time now() { return chrono::floor<chrono::microseconds>(chrono::system_clock::now()).time_since_epoch().count(); }

// Not absl::ParseTime: this runs three times for every event, and that call takes as long as parsing the event.
Time parse_time_or(std::string_view text, Time otherwise) {
  if (text.size() < 19 || text[minute_length] != ':') return otherwise;
  thread_local Minute last;
  if (std::memcmp(text.data(), last.text, minute_length) != 0) {
    const auto minute = parse_minute(text);
    if (!minute) return otherwise;
    text.copy(last.text, minute_length);
    last.time = *minute;
  }
  if (text.size() == formatted_time_length && text.back() == 'Z') {
    const Duration rest = seconds_and_fraction(&text[minute_length + 1]);
    if (rest >= 0 && rest < one_minute) return last.time + rest;
  }
  const int second = digits(text, 17, 2);
  if (second < 0 || second > 60) return otherwise;

  size_t at = 19;
  Duration fraction = 0;
  if (at < text.size() && text[at] == '.') {
    static constexpr Duration units[] = {100'000, 10'000, 1000, 100, 10, 1};
    ++at;
    for (size_t place = 0; at < text.size() && text[at] >= '0' && text[at] <= '9'; ++place, ++at) {
      if (place < std::size(units)) fraction += (text[at] - '0') * units[place];
    }
  }
  const auto offset = zone_offset(text.substr(at));
  return offset ? last.time + second * one_second + fraction - *offset : otherwise;
}

void append_time(std::string& out, Time time) {
  const auto day = chrono::floor<chrono::days>(chrono::microseconds(time));
  const chrono::year_month_day date{chrono::sys_days(day)};
  const Duration rest = time - day.count() * one_day;
  char text[] = "0000-00-00T00:00:00.000000Z";
  put_digits(text + 4, std::max(0, static_cast<int>(date.year())), 4);
  put_digits(text + 7, static_cast<unsigned>(date.month()), 2);
  put_digits(text + 10, static_cast<unsigned>(date.day()), 2);
  put_digits(text + 13, rest / one_hour, 2);
  put_digits(text + 16, rest / one_minute % 60, 2);
  put_digits(text + 19, rest / one_second % 60, 2);
  put_digits(text + 26, rest % one_second, 6);
  out.append(text, formatted_time_length);
}

std::string format_time(Time time) {
  std::string text;
  append_time(text, time);
  return text;
}

std::optional<Duration> parse_duration(std::string_view text) {
  Duration total = 0;
  uint16_t count = 0;
  const auto [unit, error] = std::from_chars(text.begin(), text.end(), count);
  if (error == std::errc() && unit != text.end() && (*unit == 'd' || *unit == 'w')) {
    total = count * one_day * (*unit == 'w' ? 7 : 1);
    text = {unit + 1, text.end()};
    if (text.empty()) return total;
  }
  absl::Duration rest;
  if (!absl::ParseDuration(std::string(text), &rest)) return std::nullopt;
  if (rest < absl::ZeroDuration() || rest > absl::Microseconds(latest_time / 2)) return std::nullopt;
  return total + absl::ToInt64Microseconds(rest);
}

std::string format_duration(Duration duration) {
  if (duration < one_second / 10) return fmt::format("{} ms", duration / 1000);
  if (duration < 10 * one_second) return fmt::format("{:.1f} s", static_cast<double>(duration) / one_second);
  if (duration < 2 * one_minute) return fmt::format("{} s", duration / one_second);
  if (duration < 2 * one_hour) return fmt::format("{} min", duration / one_minute);
  if (duration < 2 * one_day) return fmt::format("{} h", duration / one_hour);
  return fmt::format("{} d", duration / one_day);
}

Time parse_moment(std::string_view text) {
  if (const auto time = parse_time(text)) return *time;
  if (const auto midnight = parse_time(fmt::format("{}T00:00:00Z", text))) return *midnight;
  if (const auto ago = parse_duration(text)) return now() - *ago;
  throw Error("'{}' is not a time; use a duration (2h, 7d), a date (2027-01-02) or RFC 3339", text);
}

}  // namespace kw
