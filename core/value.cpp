#include "core/value.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace kw {
namespace {

Members::const_iterator position_of(const Members& members, std::string_view key) {
  return std::lower_bound(members.begin(), members.end(), key,
                          [](const Member& member, std::string_view wanted) { return member.key < wanted; });
}

}  // namespace

Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value::~Value() = default;

// Both assignments go through a temporary, because `other` may be a child of this value.
Value& Value::operator=(const Value& other) {
  if (this != &other) *this = Value(other);
  return *this;
}

Value& Value::operator=(Value&& other) noexcept {
  auto taken = std::move(other.data_);
  data_ = std::move(taken);
  return *this;
}

Value Value::unsigned_integer(uint64_t number) {
  Value value;
  value.data_ = number;
  return value;
}

Value Value::list(List items) {
  Value value;
  value.data_ = std::make_shared<const List>(std::move(items));
  return value;
}

Value Value::strings(const std::vector<std::string>& texts) { return list({texts.begin(), texts.end()}); }

Value Value::map(Members members) {
  const auto out_of_order = [](const Member& a, const Member& b) { return a.key >= b.key; };
  if (std::adjacent_find(members.begin(), members.end(), out_of_order) != members.end()) {
    std::vector<Member*> order;
    order.reserve(members.size());
    for (Member& member : members) order.push_back(&member);
    std::sort(order.begin(), order.end(), [](const Member* a, const Member* b) {
      const int comparison = a->key.compare(b->key);
      return comparison != 0 ? comparison < 0 : a > b;
    });
    Members sorted;
    sorted.reserve(members.size());
    for (Member* member : order) {
      if (sorted.empty() || sorted.back().key != member->key) sorted.push_back(std::move(*member));
    }
    members = std::move(sorted);
  }
  Value value;
  value.data_ = std::make_shared<const Members>(std::move(members));
  return value;
}

double Value::as_double() const {
  if (kind() == Kind::real) return std::get<double>(data_);
  return kind() == Kind::integer ? static_cast<double>(as_int()) : static_cast<double>(as_unsigned());
}

std::vector<std::string> Value::as_strings() const {
  std::vector<std::string> texts;
  texts.reserve(items().size());
  for (const Value& item : items()) texts.emplace_back(item.as_string());
  return texts;
}

const List& Value::items() const {
  static const List none;
  return is_list() ? *std::get<std::shared_ptr<const List>>(data_) : none;
}

const Members& Value::members() const {
  static const Members none;
  return is_map() ? *std::get<std::shared_ptr<const Members>>(data_) : none;
}

const Opaque* Value::opaque() const {
  return kind() == Kind::opaque ? std::get<std::shared_ptr<const Opaque>>(data_).get() : nullptr;
}

const Value* Value::find(std::string_view key) const {
  const Members& all = members();
  const auto at = position_of(all, key);
  return at != all.end() && at->key == key ? &at->value : nullptr;
}

const Value& Value::operator[](std::string_view key) const {
  static const Value null;
  const Value* found = find(key);
  return found != nullptr ? *found : null;
}

Value Value::with(std::string_view key, Value value) const {
  Members copy = members();
  const auto at = position_of(copy, key);
  if (at != copy.end() && at->key == key) {
    copy[at - copy.begin()].value = std::move(value);
  } else {
    copy.insert(at, {std::string(key), std::move(value)});
  }
  return map(std::move(copy));
}

Value Value::without(std::string_view key) const {
  if (is_map() && find(key) == nullptr) return *this;
  Members copy = members();
  std::erase_if(copy, [&](const Member& member) { return member.key == key; });
  return map(std::move(copy));
}

bool Value::operator==(const Value& other) const {
  if (kind() != other.kind()) {
    if (!is_number() || !other.is_number()) return false;
    if (kind() == Kind::real || other.kind() == Kind::real) return as_double() == other.as_double();
    const int64_t signed_one = as_int() + other.as_int();
    return signed_one >= 0 && static_cast<uint64_t>(signed_one) == as_unsigned() + other.as_unsigned();
  }
  switch (kind()) {
    case Kind::list:
      return items() == other.items();
    case Kind::map:
      return members() == other.members();
    case Kind::opaque:
      return opaque()->equals(*other.opaque());
    default:
      return data_ == other.data_;
  }
}

void require_known_keys(const Value& map, const std::vector<std::string_view>& known, std::string_view where) {
  if (!map.is_null() && !map.is_map()) throw Error("{}: expected a mapping", where);
  for (const Member& member : map.members()) {
    if (std::find(known.begin(), known.end(), member.key) == known.end()) {
      throw Error("{}: unknown key '{}'{}", where, member.key, spelling_hint(member.key, known));
    }
  }
}

}  // namespace kw
