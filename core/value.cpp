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

Value::Value(Kind kind, std::unique_ptr<const Shared> content) : cell_{.length = shared_mark, .kind = kind} {
  const void* const address = content.release();
  std::memcpy(cell_.bytes.data(), &address, sizeof address);
}

Value::Value(std::unique_ptr<const LazyMap> map) : Value(Kind::map, std::move(map)) { cell_.bytes[lazy_flag] = 1; }

void Value::release(const Shared* content) {
  if (content->users_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete content;
}

Value::Value(std::string_view text) : cell_{.kind = Kind::string} {
  if (text.size() > cell_.bytes.size()) {
    *this = std::string(text);
  } else {
    cell_.length = static_cast<uint8_t>(text.copy(cell_.bytes.data(), text.size()));
  }
}

Value::Value(std::string text)
    : Value(text.size() > Cell().bytes.size() ? Value(Kind::string, std::make_unique<Box<std::string>>(std::move(text)))
                                              : Value(std::string_view(text))) {}

Value Value::list(List items) { return Value(Kind::list, std::make_unique<Box<List>>(std::move(items))); }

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
  return sorted_map(std::move(members));
}

Value Value::sorted_map(Members members) {
  return Value(Kind::map, std::make_unique<Box<Members>>(std::move(members)));
}

double Value::as_double() const {
  if (kind() == Kind::real) return held<double>();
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
  return is_list() ? content<List>() : none;
}

const Members& Value::members() const {
  static const Members none;
  if (!is_map()) return none;
  if (cell_.bytes[lazy_flag] == 0) return content<Members>();
  const auto& lazy = *static_cast<const LazyMap*>(shared());
  absl::call_once(lazy.built_, [&lazy] { lazy.members_ = lazy.build(); });
  return lazy.members_;
}

const Value* Value::find(std::string_view key) const {
  const Members& all = members();
  constexpr size_t few = 24;
  if (all.size() > few || key.empty()) {
    const auto at = position_of(all, key);
    return at != all.end() && at->key == key ? &at->value : nullptr;
  }
  // Most keys of a small map differ from this one in length or at once, which is quicker to see than their order.
  for (const Member& member : all) {
    if (member.key.size() == key.size() && member.key.front() == key.front() && member.key == key) return &member.value;
  }
  return nullptr;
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
  return sorted_map(std::move(copy));
}

Value Value::without(std::string_view key) const {
  if (is_map() && find(key) == nullptr) return *this;
  Members copy = members();
  std::erase_if(copy, [&](const Member& member) { return member.key == key; });
  return sorted_map(std::move(copy));
}

bool Value::operator==(const Value& other) const {
  if (kind() != other.kind()) {
    if (!is_number() || !other.is_number()) return false;
    if (kind() == Kind::real || other.kind() == Kind::real) return as_double() == other.as_double();
    const int64_t signed_one = as_int() + other.as_int();
    return signed_one >= 0 && static_cast<uint64_t>(signed_one) == as_unsigned() + other.as_unsigned();
  }
  switch (kind()) {
    case Kind::real:
      return as_double() == other.as_double();
    case Kind::string:
      return as_string() == other.as_string();
    case Kind::list:
      return shared() == other.shared() || items() == other.items();
    case Kind::map:
      return shared() == other.shared() || members() == other.members();
    case Kind::opaque:
      return opaque()->equals(*other.opaque());
    default:
      return held<uint64_t>() == other.held<uint64_t>();
  }
}

void require_known_keys(const Value& map, const std::vector<std::string_view>& known, std::string_view where) {
  if (!map.is_null() && !map.is_map()) throw Error("{}: expected a mapping", where);
  for (const Member& member : map.members()) {
    if (!std::ranges::contains(known, member.key)) {
      throw Error("{}: unknown key '{}'{}", where, member.key, spelling_hint(member.key, known));
    }
  }
}

}  // namespace kw
