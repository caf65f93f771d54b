#pragma once

#include <absl/base/call_once.h>

#include <array>
#include <atomic>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kw {

class LazyMap;
class Value;
struct Member;
using List = std::vector<Value>;
using Members = std::vector<Member>;

// What the copies of a Value share.
class Shared {
 public:
  virtual ~Shared() = default;

 private:
  friend class Value;
  mutable std::atomic<size_t> users_ = 1;
};

// Base of the values that JSON lacks and CEL has, such as timestamps and optionals.
class Opaque : public Shared {
 public:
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
  Value(Bool truth) : Value(Kind::boolean, truth) {}
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  Value(Integer number) : Value(Kind::integer, static_cast<int64_t>(number)) {}
  Value(double number) : Value(Kind::real, number) {}
  Value(std::string text);
  Value(std::string_view text);
  Value(const char* text) : Value(std::string_view(text)) {}
  explicit Value(std::unique_ptr<const Opaque> opaque) : Value(Kind::opaque, std::move(opaque)) {}
  explicit Value(std::unique_ptr<const LazyMap> map);

  Value(const Value& other) : cell_(other.cell_) {
    if (is_shared()) shared()->users_.fetch_add(1, std::memory_order_relaxed);
  }
  Value(Value&& other) noexcept : cell_(std::exchange(other.cell_, {})) {}
  // By value, because `other` may be a child of this.
  Value& operator=(Value other) noexcept {
    std::swap(cell_, other.cell_);
    return *this;
  }
  ~Value() {
    if (is_shared()) release(shared());
  }

  static Value unsigned_integer(uint64_t number) { return Value(Kind::unsigned_integer, number); }
  static Value list(List items);
  static Value strings(const std::vector<std::string>& texts);
  // Sorts by key. Of two equal keys the later wins, as in the apiserver's decoder.
  static Value map(Members members);
  // For members that are known to be sorted, each with its own key.
  static Value sorted_map(Members members);

  Kind kind() const { return cell_.kind; }
  bool is_null() const { return kind() == Kind::null; }
  bool is_bool() const { return kind() == Kind::boolean; }
  bool is_number() const { return kind() >= Kind::integer && kind() <= Kind::real; }
  bool is_string() const { return kind() == Kind::string; }
  bool is_list() const { return kind() == Kind::list; }
  bool is_map() const { return kind() == Kind::map; }

  bool as_bool() const { return is_bool() && held<bool>(); }
  int64_t as_int() const { return kind() == Kind::integer ? held<int64_t>() : 0; }
  uint64_t as_unsigned() const { return kind() == Kind::unsigned_integer ? held<uint64_t>() : 0; }
  double as_double() const;  // converts any number
  std::string_view as_string() const {
    if (!is_shared()) return {cell_.bytes.data(), cell_.length};
    return is_string() ? content<std::string>() : std::string_view();
  }
  std::vector<std::string> as_strings() const;
  const List& items() const;
  const Members& members() const;  // sorted by key
  const Opaque* opaque() const { return kind() == Kind::opaque ? static_cast<const Opaque*>(shared()) : nullptr; }

  const Value* find(std::string_view key) const;
  const Value& operator[](std::string_view key) const;
  // Copies of this map. Anything that is not a map counts as an empty one.
  Value with(std::string_view key, Value value) const;
  Value without(std::string_view key) const;

  // Deep equality. Numbers compare by value, whatever their kind.
  bool operator==(const Value& other) const;

 private:
  // Not a std::variant: rules copy and drop values all the time, and here that costs one test.
  struct alignas(8) Cell {
    std::array<char, 22> bytes{};  // a short string, a number or a pointer to what is shared
    uint8_t length = 0;            // of a short string, or `shared_mark`
    Kind kind = Kind::null;
  };
  static constexpr uint8_t shared_mark = 0xff;
  static constexpr size_t lazy_flag = sizeof(void*);  // where in `bytes` a map says that it is a LazyMap

  template <class Content>
  struct Box final : Shared {
    explicit Box(Content held) : content(std::move(held)) {}
    Content content;
  };

  template <class Scalar>
    requires std::is_arithmetic_v<Scalar>
  Value(Kind kind, Scalar scalar) : cell_{.kind = kind} {
    std::memcpy(cell_.bytes.data(), &scalar, sizeof scalar);
  }
  Value(Kind kind, std::unique_ptr<const Shared> content);
  static void release(const Shared* content);

  template <class Scalar>
  Scalar held() const {
    Scalar scalar;
    std::memcpy(&scalar, cell_.bytes.data(), sizeof scalar);
    return scalar;
  }
  bool is_shared() const { return cell_.length == shared_mark; }
  const Shared* shared() const { return static_cast<const Shared*>(held<const void*>()); }
  template <class Content>
  const Content& content() const {
    return static_cast<const Box<Content>*>(shared())->content;
  }

  Cell cell_;
};

struct Member {
  std::string key;
  Value value;

  bool operator==(const Member& other) const = default;
};

// Base of a map whose members are worked out when they are first read.
class LazyMap : public Shared {
 private:
  friend class Value;
  // Called at most once. The members are sorted, each with its own key.
  virtual Members build() const = 0;

  mutable absl::once_flag built_;
  mutable Members members_;
};

// Throws unless `map` is null or a map with only `known` keys. `where` names it in the message.
void require_known_keys(const Value& map, const std::vector<std::string_view>& known, std::string_view where);

}  // namespace kw
