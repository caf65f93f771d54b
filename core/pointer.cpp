#include "core/pointer.hpp"

#include <algorithm>
#include <charconv>

namespace kw {

std::string child_pointer(std::string_view parent, std::string_view key) {
  std::string pointer;
  pointer.reserve(parent.size() + key.size() + 1);
  pointer.append(parent) += '/';
  if (std::ranges::none_of(key, [](char letter) { return letter == '~' || letter == '/'; }))
    return std::move(pointer.append(key));
  for (const char letter : key) {
    if (letter == '~' || letter == '/') {
      pointer += letter == '~' ? "~0" : "~1";
    } else {
      pointer += letter;
    }
  }
  return pointer;
}

std::string pop_key(std::string_view& pointer) {
  std::string key;
  size_t i = 1;
  for (; i < pointer.size() && pointer[i] != '/'; ++i) {
    const bool escape = pointer[i] == '~' && i + 1 < pointer.size() && pointer[i + 1] != '/';
    key += escape ? (pointer[++i] == '1' ? '/' : '~') : pointer[i];
  }
  pointer.remove_prefix(i);
  return key;
}

std::optional<size_t> list_index(std::string_view key) {
  size_t index = 0;
  const auto [end, error] = std::from_chars(key.begin(), key.end(), index);
  return error == std::errc() && end == key.end() ? std::optional(index) : std::nullopt;
}

bool is_within(std::string_view pointer, std::string_view ancestor) {
  return pointer.starts_with(ancestor) && (pointer.size() == ancestor.size() || pointer[ancestor.size()] == '/');
}

const Value* find_pointer(const Value& root, std::string_view pointer) {
  const Value* at = &root;
  while (at != nullptr && !pointer.empty()) {
    const std::string key = pop_key(pointer);
    if (at->is_list()) {
      const size_t index = list_index(key).value_or(at->items().size());
      at = index < at->items().size() ? &at->items()[index] : nullptr;
    } else {
      at = at->find(key);
    }
  }
  return at;
}

Value with_pointer(const Value& root, std::string_view pointer, const std::optional<Value>& value) {
  if (pointer.empty()) return value.value_or(Value());
  if (!value && find_pointer(root, pointer) == nullptr) return root;
  const std::string key = pop_key(pointer);
  const bool remove = pointer.empty() && !value;
  if (!root.is_list()) return remove ? root.without(key) : root.with(key, with_pointer(root[key], pointer, value));

  List items = root.items();
  const size_t index = std::min(list_index(key).value_or(items.size()), items.size());
  if (remove) {
    items.erase(items.begin() + static_cast<ptrdiff_t>(index));
  } else {
    if (index == items.size()) items.emplace_back();
    items[index] = with_pointer(items[index], pointer, value);
  }
  return Value::list(std::move(items));
}

}  // namespace kw
