#include "analyzers/history/diff.hpp"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>

#include "core/json.hpp"
#include "core/pointer.hpp"

namespace kw::analyzers {
namespace {

constexpr std::array<std::string_view, 6> bookkeeping = {
    "/apiVersion",
    "/kind",
    "/metadata/managedFields",
    "/metadata/resourceVersion",
    "/metadata/generation",
    "/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration"};

bool is_keyed_by(const Value& list, std::string_view key) {
  absl::flat_hash_set<std::string> seen;
  return std::ranges::all_of(list.items(), [&](const Value& item) {
    return (item[key].is_string() || item[key].is_number()) && seen.insert(to_text(item[key])).second;
  });
}

std::optional<Value> copy_of(const Value* value) { return value != nullptr ? std::optional(*value) : std::nullopt; }

class Differ {
 public:
  Changes changes;

  void compare(const std::string& path, const Value* before, const Value* after) {
    if (std::ranges::contains(bookkeeping, path)) return;
    const auto has_members = [](const Value* value) { return value != nullptr && !value->members().empty(); };
    const auto is_map_or_absent = [](const Value* value) { return value == nullptr || value->is_map(); };
    // The apiserver does not store these when they are empty.
    const bool empty_is_absent = path == "/metadata/labels" || path == "/metadata/annotations";
    if (empty_is_absent || (has_members(before) && is_map_or_absent(after)) ||
        (has_members(after) && is_map_or_absent(before))) {
      return compare_maps(path, before != nullptr ? *before : Value(), after != nullptr ? *after : Value());
    }
    if (before != nullptr && after != nullptr) {
      if (*before == *after) return;
      if (holds_maps(*before) && holds_maps(*after)) return compare_lists(path, *before, *after);
    } else if ((before != nullptr ? before : after)->is_null()) {
      return;  // Kubernetes reads null as absent
    }
    add(path, before, after);
  }

  void compare_maps(const std::string& path, const Value& before, const Value& after) {
    auto left = before.members().begin(), right = after.members().begin();
    const auto left_end = before.members().end(), right_end = after.members().end();
    while (left != left_end || right != right_end) {
      const int order = left == left_end ? 1 : right == right_end ? -1 : left->key.compare(right->key);
      const std::string& key = order <= 0 ? left->key : right->key;
      const Value* old_value = order <= 0 ? &left++->value : nullptr;
      const Value* new_value = order >= 0 ? &right++->value : nullptr;
      if (order != 0 || *old_value != *new_value) compare(child_pointer(path, key), old_value, new_value);
    }
  }

 private:
  static bool holds_maps(const Value& list) {
    return list.is_list() && std::ranges::all_of(list.items(), &Value::is_map);
  }
  static std::string item_path(const std::string& path, size_t index) { return path + '/' + std::to_string(index); }

  void add(std::string path, const Value* before, const Value* after) {
    changes.push_back({std::move(path), copy_of(before), copy_of(after)});
  }

  // Without a key, items that are equal at the end pair up, and the others by position.
  static std::vector<std::optional<size_t>> pair_by_position(const List& items, const List& others) {
    const auto unequal = std::mismatch(items.rbegin(), items.rend(), others.rbegin(), others.rend());
    const size_t items_left = items.rend() - unequal.first, others_left = others.rend() - unequal.second;
    std::vector<std::optional<size_t>> pairs(items.size());
    for (size_t i = 0; i < items.size(); ++i) {
      if (i >= items_left) {
        pairs[i] = i - items_left + others_left;
      } else if (i < others_left) {
        pairs[i] = i;
      }
    }
    return pairs;
  }

  void compare_lists(const std::string& path, const Value& before, const Value& after) {
    const List &old_items = before.items(), &new_items = after.items();
    const std::string_view key = item_key({&before, &after});
    const auto pairs = key.empty() ? pair_by_position(new_items, old_items) : pair_by_key(new_items, old_items, key);
    const size_t found_before = changes.size();
    std::vector<bool> kept(old_items.size());
    for (const auto& old_index : pairs) {
      if (old_index) kept[*old_index] = true;
    }
    for (size_t i = 0; i < old_items.size(); ++i) {
      if (!kept[i]) add(item_path(path, i), &old_items[i], nullptr);
    }
    for (size_t i = 0; i < new_items.size(); ++i) {
      pairs[i] ? compare(item_path(path, i), &old_items[*pairs[i]], &new_items[i])
               : add(item_path(path, i), nullptr, &new_items[i]);
    }
    const bool only_reordered = changes.size() == found_before && !std::ranges::is_sorted(pairs);
    if (only_reordered) add(path, &before, &after);
  }
};

}  // namespace

Changes diff(const Value& before, const Value& after) {
  Differ differ;
  differ.compare_maps("", before, after);
  return std::move(differ.changes);
}

Value to_value(const Changes& changes) {
  List items;
  items.reserve(changes.size());
  for (const Change& change : changes) {
    Members members;
    if (change.new_value) members.push_back({"new", *change.new_value});
    if (change.old_value) members.push_back({"old", *change.old_value});
    members.push_back({"path", change.path});
    items.push_back(Value::map(std::move(members)));
  }
  return Value::list(std::move(items));
}

std::string_view item_key(std::initializer_list<const Value*> lists) {
  for (const std::string_view key :
       {"uid", "mountPath", "name", "type", "containerPort", "port", "ip", "class", "key"}) {
    if (std::ranges::all_of(lists, [&](const Value* list) { return is_keyed_by(*list, key); })) return key;
  }
  return "";
}

std::vector<std::optional<size_t>> pair_by_key(const List& items, const List& others, std::string_view key) {
  absl::flat_hash_map<std::string, size_t> index;
  for (size_t i = 0; i < others.size(); ++i) index.try_emplace(to_text(others[i][key]), i);
  std::vector<std::optional<size_t>> pairs;
  pairs.reserve(items.size());
  for (const Value& item : items) {
    const auto found = index.find(to_text(item[key]));
    pairs.push_back(found != index.end() ? std::optional(found->second) : std::nullopt);
  }
  return pairs;
}

}  // namespace kw::analyzers
