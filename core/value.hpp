#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace kw {

class Value;
struct Member;
using List = std::vector<Value>;
using Members = std::vector<Member>;

// Base of the values that JSON lacks and CEL has, such as timestamps and optionals.
class Opaque {
 public:
  virtual ~Opaque() = default;
  virtual bool equals(const Opaque& other) const = 0;
  virtual Value to_json() const = 0;
};

// An immutable JSON value. Copies share their lists and maps, and any thread may read them.
// Accessors never throw: on the wrong kind they give null, "", 0, false or nothing, so look-ups chain.
class Value {
 public:
  enum class Kind : uint8_t { null, boolean, integer, unsigned_integer, real, string, list, map, opaque };

  Value() = default;
  Value(std::nullptr_t) {}
  template <std::same_as<bool> Bool>
  Value(Bool truth) : data_(truth) {}
  template <std::integral Integer>
  requires(!std::same_as<Integer, bool>) Value(Integer number) : data_(static_cast<int64_t>(number)) {}
  Value(double number) : data_(number) {}
  Value(std::string text) : data_(std::move(text)) {}
  Value(std::string_view text) : data_(std::in_place_type<std::string>, text) {}
  Value(const char* text) : Value(std::string_view(text)) {}
  explicit Value(std::shared_ptr<const Opaque> opaque) : data_(std::move(opaque)) {}

  // Defined out of line: inlining the variant's switches doubles compile times.
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  static Value unsigned_integer(uint64_t number);
  static Value list(List items);
  static Value strings(const std::vector<std::string>& texts);
  // Sorts by key. Of two equal keys the later wins, as in the apiserver's decoder.
  static Value map(Members members);

  Kind kind() const { return static_cast<Kind>(data_.index()); }
  bool is_null() const { return kind() == Kind::null; }
  bool is_bool() const { return kind() == Kind::boolean; }
  bool is_number() const { return kind() >= Kind::integer && kind() <= Kind::real; }
  bool is_string() const { return kind() == Kind::string; }
  bool is_list() const { return kind() == Kind::list; }
  bool is_map() const { return kind() == Kind::map; }

  bool as_bool() const { return is_bool() && std::get<bool>(data_); }
  int64_t as_int() const { return kind() == Kind::integer ? std::get<int64_t>(data_) : 0; }
  uint64_t as_unsigned() const { return kind() == Kind::unsigned_integer ? std::get<uint64_t>(data_) : 0; }
  double as_double() const;  // converts any number
  std::string_view as_string() const { return is_string() ? std::get<std::string>(data_) : std::string_view(); }
  std::vector<std::string> as_strings() const;
  const List& items() const;
  const Members& members() const;  // sorted by key
  const Opaque* opaque() const;

  const Value* find(std::string_view key) const;
  const Value& operator[](std::string_view key) const;
  // Copies of this map. Anything that is not a map counts as an empty one.
  Value with(std::string_view key, Value value) const;
  Value without(std::string_view key) const;

  // Deep equality. Numbers compare by value, whatever their kind.
  bool operator==(const Value& other) const;

 private:
  std::variant<std::monostate, bool, int64_t, uint64_t, double, std::string, std::shared_ptr<const List>,
               std::shared_ptr<const Members>, std::shared_ptr<const Opaque>>
      data_;
};

struct Member {
  std::string key;
  Value value;

  bool operator==(const Member& other) const = default;
};

// Throws unless `map` is null or a map with only `known` keys. `where` names it in the message.
void require_known_keys(const Value& map, const std::vector<std::string_view>& known, std::string_view where);

}  // namespace kw
