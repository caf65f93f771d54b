#include "analyzers/rules/fields.hpp"

#include <algorithm>
#include <numeric>

#include "analyzers/history/diff.hpp"
#include "core/json.hpp"
#include "core/pointer.hpp"

namespace kw::rules {
namespace {

// "name=web", or "" for an item without a key.
std::string key_of(const Value& item) {
  const Value alone = Value::list({item});
  const std::string_view key = analyzers::item_key({&alone});
  return key.empty() ? "" : std::string(key) + "=" + to_text(item[key]);
}

void select_into(std::vector<Field>& found, const Value& at, const std::string& path, std::string_view pattern) {
  if (pattern.empty()) {
    found.push_back({path, at});
    return;
  }
  const std::string key = pop_key(pattern);
  if (key != "*") {
    const std::string step = child_pointer("", key);
    if (const Value* child = find_pointer(at, step)) select_into(found, *child, path + step, pattern);
    return;
  }
  for (size_t i = 0; i < at.items().size(); ++i) {
    select_into(found, at.items()[i], child_pointer(path, std::to_string(i)), pattern);
  }
  for (const Member& member : at.members()) select_into(found, member.value, child_pointer(path, member.key), pattern);
}

bool is_directive(std::string_view key) { return key.starts_with('$'); }

// What Go's `omitempty` leaves out of a stored object, and maps of nothing else.
bool is_empty(const Value& value) {
  if (value.is_map()) {
    return std::all_of(value.members().begin(), value.members().end(),
                       [](const Member& member) { return is_directive(member.key) || is_empty(member.value); });
  }
  if (value.is_list()) {
    return std::all_of(value.items().begin(), value.items().end(),
                       [](const Value& item) { return item.find("$patch") != nullptr; });
  }
  return !value.as_bool() && value.as_double() == 0 && value.as_string().empty();
}

// For each item of `sent`, the index of its twin in `stored`: by key, or by place in lists of equal length.
std::vector<std::optional<size_t>> pair_items(const Value& sent, const Value& stored) {
  const std::string_view key = analyzers::item_key({&sent, &stored});
  if (!key.empty()) return analyzers::pair_by_key(sent.items(), stored.items(), key);
  std::vector<std::optional<size_t>> twins(sent.items().size());
  if (twins.size() == stored.items().size()) std::iota(twins.begin(), twins.end(), size_t{0});
  return twins;
}

void find_missing(std::vector<Field>& found, const Value& sent, const Value& stored, const std::string& path) {
  if (sent.is_map() && stored.is_map()) {
    for (const Member& member : sent.members()) {
      if (is_directive(member.key) || is_empty(member.value)) continue;
      const Value* kept = stored.find(member.key);
      if (kept == nullptr) {
        found.push_back({child_pointer(path, member.key), member.value});
      } else if (kept->is_map() || kept->is_list()) {
        find_missing(found, member.value, *kept, child_pointer(path, member.key));
      }
    }
  } else if (!sent.items().empty() && sent.items().front().is_map()) {
    const auto twins = pair_items(sent, stored);
    for (size_t i = 0; i < twins.size(); ++i) {
      const std::optional<size_t> twin = twins[i];
      if (!twin || sent.items()[i].find("$patch") != nullptr) continue;
      find_missing(found, sent.items()[i], stored.items()[*twin], child_pointer(path, std::to_string(*twin)));
    }
  }
}

bool merge_sets(const Value& patch, const Value& stored, std::string_view pointer) {
  if (pointer.empty()) return true;
  const std::string key = pop_key(pointer);
  if (!patch.is_list()) return patch.find(key) != nullptr && merge_sets(patch[key], stored[key], pointer);
  const auto twins = pair_items(patch, stored);
  const size_t index = list_index(key).value_or(stored.items().size());
  const auto twin = std::find(twins.begin(), twins.end(), index);
  if (twin == twins.end()) return false;
  // A merge patch repeats every item of a list that it touches; a strategic one gives only what changes.
  const Value& sent = patch.items()[twin - twins.begin()];
  return sent != stored.items()[index] && merge_sets(sent, stored.items()[index], pointer);
}

}  // namespace

std::vector<Field> select_fields(const Value& root, std::string_view pattern) {
  std::vector<Field> found;
  select_into(found, root, "", pattern);
  return found;
}

std::string keyed_path(const Value& root, std::string_view pointer) {
  std::string path;
  const Value* at = &root;
  while (!pointer.empty()) {
    std::string key = pop_key(pointer);
    const size_t index = list_index(key).value_or(at->items().size());
    if (index < at->items().size()) {
      at = &at->items()[index];
      key = key_of(*at);
      if (key.empty()) key = "*";
    } else {
      at = &(*at)[key];
    }
    path = child_pointer(path, key);
  }
  return path;
}

std::vector<Field> missing_fields(const Value& sent, const Value& stored) {
  std::vector<Field> found;
  find_missing(found, sent, stored, "");
  return found;
}

bool patch_sets(const Value& patch, const Value& stored, std::string_view pointer) {
  if (patch.is_map()) return patch.find("kind") == nullptr && merge_sets(patch, stored, pointer);
  return std::any_of(patch.items().begin(), patch.items().end(), [&](const Value& step) {
    if (step["op"] != "add" && step["op"] != "replace") return false;
    std::string path(step["path"].as_string());
    if (path.ends_with("/-")) {
      const Value* list = find_pointer(stored, path.substr(0, path.size() - 2));
      if (list != nullptr) path.replace(path.size() - 1, 1, std::to_string(list->items().size() - 1));
    }
    return is_within(pointer, path);
  });
}

}  // namespace kw::rules
