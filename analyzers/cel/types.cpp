#include "analyzers/cel/types.hpp"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analyzers/cel/program.hpp"
#include "core/json.hpp"

namespace kw::cel {
namespace {

constexpr std::array<std::string_view, static_cast<size_t>(Type::any) + 1> type_names = {"null_type",
                                                                                         "bool",
                                                                                         "int",
                                                                                         "uint",
                                                                                         "double",
                                                                                         "string",
                                                                                         "list",
                                                                                         "map",
                                                                                         "bytes",
                                                                                         "google.protobuf.Timestamp",
                                                                                         "google.protobuf.Duration",
                                                                                         "optional_type",
                                                                                         "type",
                                                                                         "net.IP",
                                                                                         "net.CIDR",
                                                                                         "kubernetes.URL",
                                                                                         "kubernetes.Quantity",
                                                                                         "kubernetes.Semver",
                                                                                         "kubernetes.NamedFormat",
                                                                                         "string",
                                                                                         "dyn"};

std::partial_ordering compare_numbers(const Value& a, const Value& b) {
  if (a.kind() == Value::Kind::real || b.kind() == Value::Kind::real) return a.as_double() <=> b.as_double();
  const auto widened = [](const Value& number) { return __int128{number.as_int()} + number.as_unsigned(); };
  return widened(a) <=> widened(b);
}

}  // namespace

std::string_view name_of(Type type) { return type_names[static_cast<size_t>(type)]; }

std::optional<Type> type_named(std::string_view name) {
  const auto type = static_cast<Type>(std::find(type_names.begin(), type_names.end(), name) - type_names.begin());
  return type < Type::any ? std::optional(type) : std::nullopt;
}

std::string_view type_name(const Value& value) { return name_of(type_of(value)); }

Value timestamp_value(int64_t microseconds) { return make<Timestamp>(absl::FromUnixMicros(microseconds)); }

std::optional<int64_t> duration_microseconds(const Value& value) {
  const Span* span = unbox_if<Span>(value);
  return span != nullptr ? std::optional(span->nanoseconds / 1000) : std::nullopt;
}

Value Bytes::to_json() const { return absl::Base64Escape(data); }

Value Timestamp::to_json() const { return absl::FormatTime("%E4Y-%m-%dT%H:%M:%E*SZ", time, absl::UTCTimeZone()); }

Value Span::to_json() const {
  constexpr int64_t second = 1'000'000'000;
  std::string text = fmt::format("{}{}.{:09}", nanoseconds < 0 ? "-" : "", std::abs(nanoseconds / second),
                                 std::abs(nanoseconds % second));
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text + "s";
}

Value KeyedMap::to_json() const {
  Members members;
  for (const auto& [key, value] : entries) members.push_back({to_text(key), value});
  return Value::map(std::move(members));
}

bool key_less(const Value& a, const Value& b) {
  const auto order = compare(a, b);
  return order ? std::is_lt(*order) : type_of(a) < type_of(b);
}

size_t map_size(const Value& map) { return map.is_map() ? map.members().size() : unbox<KeyedMap>(map).entries.size(); }

const Value* find_key(const Value& map, const Value& key) {
  if (map.is_map()) return key.is_string() ? map.find(key.as_string()) : nullptr;
  const Entries& entries = unbox<KeyedMap>(map).entries;
  const auto at = std::partition_point(entries.begin(), entries.end(),
                                       [&](const auto& entry) { return key_less(entry.first, key); });
  return at != entries.end() && at->first == key ? &at->second : nullptr;
}

Entries entries_of(const Value& map) {
  if (!map.is_map()) return unbox<KeyedMap>(map).entries;
  Entries entries;
  entries.reserve(map.members().size());
  for (const Member& member : map.members()) entries.emplace_back(member.key, member.value);
  return entries;
}

std::optional<std::partial_ordering> compare(const Value& a, const Value& b) {
  if (a.is_number() && b.is_number()) return compare_numbers(a, b);
  if (type_of(a) != type_of(b)) return std::nullopt;
  switch (type_of(a)) {
    case Type::boolean:
      return a.as_bool() <=> b.as_bool();
    case Type::string:
      return a.as_string() <=> b.as_string();
    case Type::bytes:
      return unbox<Bytes>(a).data <=> unbox<Bytes>(b).data;
    case Type::duration:
      return unbox<Span>(a).nanoseconds <=> unbox<Span>(b).nanoseconds;
    case Type::timestamp: {
      const absl::Time first = unbox<Timestamp>(a).time, second = unbox<Timestamp>(b).time;
      return (first > second) <=> (first < second);
    }
    default:
      return std::nullopt;
  }
}

}  // namespace kw::cel
