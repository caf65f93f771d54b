// Timestamps and durations.
#include <absl/strings/str_replace.h>
#include <absl/time/civil_time.h>
#include <re2/re2.h>

#include "analyzers/cel/library/library.hpp"

namespace kw::cel {
namespace {

using enum Type;

// The years 1 to 9999.
constexpr int64_t first_second = -62'135'596'800;
constexpr int64_t last_second = 253'402'300'799;

Value checked(Call& call, absl::Time time) {
  const int64_t second = absl::ToUnixSeconds(time);
  return second >= first_second && second <= last_second ? make<Timestamp>(time) : call.fail("timestamp out of range");
}

Value checked(Call& call, absl::Duration length) {
  const bool fits = length >= absl::Nanoseconds(INT64_MIN) && length <= absl::Nanoseconds(INT64_MAX);
  return fits ? make<Span>(absl::ToInt64Nanoseconds(length)) : call.fail("duration out of range");
}

absl::Time time_at(Call& call, size_t index) { return call.as<Timestamp>(index).time; }
absl::Duration length_at(Call& call, size_t index) { return absl::Nanoseconds(call.as<Span>(index).nanoseconds); }

Value string_to_timestamp(Call& call) {
  const auto time = parse_rfc3339(call.text(0));
  return time ? checked(call, *time) : call.fail("'{}' is not an RFC 3339 timestamp", call.text(0));
}

// Go's time.ParseDuration, from which Abseil's differs in "inf" and the two spellings of µs.
Value string_to_duration(Call& call) {
  const std::string text = absl::StrReplaceAll(std::string(call.text(0)), {{"\u00b5s", "us"}, {"\u03bcs", "us"}});
  absl::Duration length;
  if (text.ends_with("inf") || !absl::ParseDuration(text, &length)) {
    return call.fail("'{}' is not a duration such as '1h30m'", call.text(0));
  }
  return checked(call, length);
}

// An offset such as "-08:00", or a name from the system's time zone database.
std::optional<absl::TimeZone> find_zone(const std::string& name) {
  static const RE2 offset_pattern(R"(([+-]?)([01]?\d|2[0-3]):([0-5]\d))");
  static const RE2 name_pattern(R"([A-Z][\w+-]{0,30}(/[\w+-]{1,30}){0,2})");  // never a path to elsewhere
  std::string sign;
  int hours = 0, minutes = 0;
  if (RE2::FullMatch(name, offset_pattern, &sign, &hours, &minutes)) {
    return absl::FixedTimeZone((hours * 60 + minutes) * (sign == "-" ? -60 : 60));
  }
  absl::TimeZone zone;
  const bool found = name.empty() || (RE2::FullMatch(name, name_pattern) && absl::LoadTimeZone(name, &zone));
  return found ? std::optional(zone) : std::nullopt;
}

using Civil = absl::TimeZone::CivilInfo;

template <int64_t (*part)(const Civil&)>
Value part_of_timestamp(Call& call) {
  constexpr size_t zone_cost = 50;  // a new name reads a file
  if (call.size() == 1) return part(absl::UTCTimeZone().At(time_at(call, 0)));
  if (!call.frame.charge(zone_cost)) return {};
  const auto zone = find_zone(std::string(call.text(1)));
  return zone ? Value(part(zone->At(time_at(call, 0)))) : call.fail("unknown time zone '{}'", call.text(1));
}

template <int64_t (*part)(const Civil&)>
void add_part(Library& library, std::string_view name) {
  library.member(name, {timestamp}, part_of_timestamp<part>);
  library.member(name, {timestamp, string}, part_of_timestamp<part>);
}

int64_t year(const Civil& at) { return at.cs.year(); }
int64_t month(const Civil& at) { return at.cs.month() - 1; }
int64_t date(const Civil& at) { return at.cs.day(); }
int64_t day_of_month(const Civil& at) { return at.cs.day() - 1; }
int64_t day_of_week(const Civil& at) { return (static_cast<int>(absl::GetWeekday(at.cs)) + 1) % 7; }
int64_t day_of_year(const Civil& at) { return absl::GetYearDay(at.cs) - 1; }
int64_t hour(const Civil& at) { return at.cs.hour(); }
int64_t minute(const Civil& at) { return at.cs.minute(); }
int64_t second(const Civil& at) { return at.cs.second(); }
int64_t millisecond(const Civil& at) { return absl::ToInt64Milliseconds(at.subsecond); }

template <int64_t nanoseconds>
Value whole_units(Call& call) {
  return call.as<Span>(0).nanoseconds / nanoseconds;
}

void add_parts(Library& library) {
  add_part<year>(library, "getFullYear");
  add_part<month>(library, "getMonth");
  add_part<date>(library, "getDate");
  add_part<day_of_month>(library, "getDayOfMonth");
  add_part<day_of_week>(library, "getDayOfWeek");
  add_part<day_of_year>(library, "getDayOfYear");
  add_part<hour>(library, "getHours");
  add_part<minute>(library, "getMinutes");
  add_part<second>(library, "getSeconds");
  add_part<millisecond>(library, "getMilliseconds");
  library.member("getHours", {duration}, whole_units<3'600'000'000'000>);
  library.member("getMinutes", {duration}, whole_units<60'000'000'000>);
  library.member("getSeconds", {duration}, whole_units<1'000'000'000>);
  library.member("getMilliseconds", {duration}, whole_units<1'000'000>);
}

}  // namespace

std::optional<absl::Time> parse_rfc3339(std::string_view text) {
  // Abseil alone would also take blanks, leap seconds and "infinite-future".
  static const RE2 shape(R"((\d{4}-\d\d-\d\dT\d\d:\d\d:[0-5]\d(?:\.\d{1,9})?)\d*(Z|[+-]\d\d:\d\d))");
  std::string local, zone;
  absl::Time time;
  const bool valid = RE2::FullMatch(text, shape, &local, &zone) &&
                     (local.size() > 19 || local.size() + zone.size() == text.size()) &&
                     absl::ParseTime(absl::RFC3339_full, local + zone, &time, nullptr);
  return valid ? std::optional(time) : std::nullopt;
}

void add_time(Library& library) {
  library.global("timestamp", {string}, string_to_timestamp);
  library.global("timestamp", {timestamp}, [](Call& call) { return call[0]; });
  library.global("timestamp", {integer},
                 [](Call& call) { return checked(call, absl::FromUnixSeconds(call.integer(0))); });
  library.global("duration", {string}, string_to_duration);
  library.global("duration", {duration}, [](Call& call) { return call[0]; });
  library.global("int", {timestamp}, [](Call& call) -> Value { return absl::ToUnixSeconds(time_at(call, 0)); });
  library.global("int", {duration}, whole_units<1>);
  library.global("string", {timestamp}, object_text);
  library.global("string", {duration}, object_text);

  library.global("+", {timestamp, duration},
                 [](Call& call) { return checked(call, time_at(call, 0) + length_at(call, 1)); });
  library.global("+", {duration, timestamp},
                 [](Call& call) { return checked(call, time_at(call, 1) + length_at(call, 0)); });
  library.global("+", {duration, duration},
                 [](Call& call) { return checked(call, length_at(call, 0) + length_at(call, 1)); });
  library.global("-", {timestamp, timestamp},
                 [](Call& call) { return checked(call, time_at(call, 0) - time_at(call, 1)); });
  library.global("-", {timestamp, duration},
                 [](Call& call) { return checked(call, time_at(call, 0) - length_at(call, 1)); });
  library.global("-", {duration, duration},
                 [](Call& call) { return checked(call, length_at(call, 0) - length_at(call, 1)); });
  add_parts(library);
}

}  // namespace kw::cel
