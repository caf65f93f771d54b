#pragma once

#include <absl/time/time.h>

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/value.hpp"

// CEL's types, and the values that JSON lacks.
namespace kw::cel {

// The first eight match Value::Kind.
enum class Type : uint8_t {
  null,
  boolean,
  integer,
  unsigned_integer,
  real,
  string,
  list,
  map,
  bytes,
  timestamp,
  duration,
  optional,
  type,
  ip,
  cidr,
  url,
  quantity,
  semver,
  format,
  regex,
  any,  // in a signature; no value has it
};

std::string_view name_of(Type type);
std::optional<Type> type_named(std::string_view name);

// Every opaque value that an expression meets is one of these.
class Object : public Opaque {
 public:
  virtual Type type() const = 0;
};

inline Type type_of(const Value& value) {
  if (value.kind() != Value::Kind::opaque) return static_cast<Type>(value.kind());
  return static_cast<const Object*>(value.opaque())->type();
}

// Makes an Object of a struct that has `type`, `==` and `to_json`.
template <class Content>
class Boxed final : public Object {
 public:
  explicit Boxed(Content held) : content(std::move(held)) {}

  Type type() const override { return Content::type; }
  Value to_json() const override { return content.to_json(); }
  bool equals(const Opaque& other) const override {
    const auto* same = dynamic_cast<const Boxed*>(&other);
    return same != nullptr && content == same->content;
  }

  const Content content;
};

template <class Content>
Value box(Content content) {
  return Value(std::make_unique<const Boxed<Content>>(std::move(content)));
}

template <class Content, class... Fields>
Value make(Fields&&... fields) {
  return box(Content{std::forward<Fields>(fields)...});
}

// `value` must hold a Content.
template <class Content>
const Content& unbox(const Value& value) {
  return static_cast<const Boxed<Content>*>(value.opaque())->content;
}

template <class Content>
const Content* unbox_if(const Value& value) {
  return value.kind() == Value::Kind::opaque && type_of(value) == Content::type ? &unbox<Content>(value) : nullptr;
}

struct Bytes {
  static constexpr Type type = Type::bytes;
  std::string data;

  bool operator==(const Bytes& other) const = default;
  Value to_json() const;  // base64
};

struct Timestamp {
  static constexpr Type type = Type::timestamp;
  absl::Time time;

  bool operator==(const Timestamp& other) const = default;
  Value to_json() const;
};

struct Span {
  static constexpr Type type = Type::duration;
  int64_t nanoseconds = 0;

  bool operator==(const Span& other) const = default;
  Value to_json() const;
};

struct Optional {
  static constexpr Type type = Type::optional;
  std::optional<Value> value;

  bool operator==(const Optional& other) const = default;
  Value to_json() const { return value.value_or(nullptr); }
};

struct TypeValue {
  static constexpr Type type = Type::type;
  Type named = Type::null;

  bool operator==(const TypeValue& other) const = default;
  Value to_json() const { return name_of(named); }
};

using Entries = std::vector<std::pair<Value, Value>>;

// A map with a key that is not a string. Every other map is a plain Value.
struct KeyedMap {
  static constexpr Type type = Type::map;
  Entries entries;  // sorted by `key_less`

  bool operator==(const KeyedMap& other) const = default;
  Value to_json() const;
};

bool key_less(const Value& a, const Value& b);

// For a map of either kind.
size_t map_size(const Value& map);
const Value* find_key(const Value& map, const Value& key);
Entries entries_of(const Value& map);

// Empty where the two have no order. NaN is `unordered`.
std::optional<std::partial_ordering> compare(const Value& a, const Value& b);

}  // namespace kw::cel
