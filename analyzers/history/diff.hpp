#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/value.hpp"

namespace kw::analyzers {

// An empty side means that the field was not there.
struct Change {
  std::string path;
  std::optional<Value> old_value;
  std::optional<Value> new_value;
};

using Changes = std::vector<Change>;

// What differs between two states of an object, leaving out bookkeeping; null stands for no object. Maps are followed
// to their leaves. List items are paired by key where they have one, and a path gives an item's new index.
Changes diff(const Value& before, const Value& after);

// [{"path", "old", "new"}]
Value to_value(const Changes& changes);

// A field whose value tells apart the items of each list, or "".
std::string_view item_key(std::initializer_list<const Value*> lists);

// For each item of `items`, the index in `others` of the one with the same value under `key`.
std::vector<std::optional<size_t>> pair_by_key(const List& items, const List& others, std::string_view key);

}  // namespace kw::analyzers
