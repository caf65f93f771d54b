#include "analyzers/history/patch.hpp"

#include <algorithm>
#include <map>

#include "analyzers/history/diff.hpp"
#include "analyzers/history/managed_fields.hpp"
#include "core/pointer.hpp"

namespace kw::analyzers {
namespace {

// The apiserver's own limit.
constexpr size_t max_json_patch_operations = 10'000;
// Each `copy` can double an object. The apiserver stops that at 3 MiB; real patches have one or two.
constexpr size_t max_json_patch_copies = 8;

// The patchMergeKey of the built-in types' lists, by field name. Other lists are replaced whole.
std::string_view strategic_key(std::string_view field, const List& items) {
  static const std::map<std::string_view, std::string_view> keys = {{"addresses", "type"},
                                                                    {"conditions", "type"},
                                                                    {"containers", "name"},
                                                                    {"env", "name"},
                                                                    {"ephemeralContainers", "name"},
                                                                    {"hostAliases", "ip"},
                                                                    {"hostIPs", "ip"},
                                                                    {"imagePullSecrets", "name"},
                                                                    {"initContainers", "name"},
                                                                    {"matchConditions", "name"},
                                                                    {"ownerReferences", "uid"},
                                                                    {"podIPs", "ip"},
                                                                    {"resourceClaims", "name"},
                                                                    {"schedulingGates", "name"},
                                                                    {"secrets", "name"},
                                                                    {"topologySpreadConstraints", "topologyKey"},
                                                                    {"variables", "name"},
                                                                    {"volumeDevices", "devicePath"},
                                                                    {"volumeMounts", "mountPath"},
                                                                    {"volumes", "name"},
                                                                    {"webhooks", "name"}};
  if (field == "ports") return !items.empty() && items.front().find("port") != nullptr ? "port" : "containerPort";
  const auto found = keys.find(field);
  return found != keys.end() ? found->second : "";
}

bool has_directive(const Value& patch) {
  return std::ranges::any_of(patch.items(), has_directive) ||
         std::ranges::any_of(patch.members(), [](const Member& member) {
           return member.key == "$patch" || member.key == "$retainKeys" ||
                  member.key.starts_with("$setElementOrder/") || member.key.starts_with("$deleteFromPrimitiveList/") ||
                  has_directive(member.value);
         });
}

// Merge, strategic and apply patches differ only in how they treat lists and directives.
class Merger {
 public:
  explicit Merger(PatchType type) : type_(type) {}

  Value merge(const Value& live, const Value& patch, std::string_view field = "") const {
    if (patch.is_list() && type_ != PatchType::merge) return merge_list(live, patch, field);
    if (!patch.is_map()) return patch;
    const bool replace = directive(patch) == "replace";
    Members members = replace ? Members() : live.members();
    for (const auto& [key, value] : patch.members()) {
      if (type_ == PatchType::strategic && key.starts_with('$')) continue;
      members.push_back({key, merge(replace ? Value() : live[key], value, key)});
    }
    std::erase_if(members, [&](const Member& member) {
      const Value* given = patch.find(member.key);
      return given != nullptr && (given->is_null() || directive(*given) == "delete");
    });
    const Value merged = Value::map(std::move(members));
    return type_ == PatchType::strategic ? follow_directives(merged, patch) : merged;
  }

 private:
  std::string_view directive(const Value& patch) const {
    return type_ == PatchType::strategic ? patch["$patch"].as_string() : "";
  }

  Value merge_list(const Value& live, const Value& patch, std::string_view field) const {
    const List& given = patch.items();
    List items = live.items();
    if (field == "finalizers") {
      std::ranges::copy_if(given, std::back_inserter(items),
                           [&](const Value& item) { return !std::ranges::contains(live.items(), item); });
      return Value::list(std::move(items));
    }
    const std::string_view key = strategic_key(field, given);
    if (key.empty() || std::ranges::any_of(given, [&](const Value& item) { return item[key].is_null(); })) {
      items = given;
      std::erase_if(items, [&](const Value& item) { return directive(item) == "replace"; });
      return Value::list(std::move(items));
    }
    const auto pairs = pair_by_key(given, items, key);
    for (size_t i = 0; i < given.size(); ++i) {
      Value& item = pairs[i] ? items[*pairs[i]] : items.emplace_back();
      item = directive(given[i]) == "delete" ? Value() : merge(item, given[i]);
    }
    std::erase(items, Value());
    return Value::list(std::move(items));
  }

  static Value in_order(const Value& list, const List& order) {
    if (order.empty() || order.front().members().empty()) return list;
    const auto ranks = pair_by_key(list.items(), order, order.front().members().front().key);
    std::multimap<size_t, Value> ranked;
    for (size_t i = 0; i < ranks.size(); ++i) ranked.emplace(ranks[i].value_or(order.size()), list.items()[i]);
    List items;
    for (auto& [rank, item] : ranked) items.push_back(std::move(item));
    return Value::list(std::move(items));
  }

  static Value follow_directives(Value merged, const Value& patch) {
    for (const Member& member : patch.members()) {
      const std::string_view field = std::string_view(member.key).substr(member.key.find('/') + 1);
      const List& given = member.value.items();
      if (member.key == "$retainKeys") {
        Members kept = merged.members();
        std::erase_if(kept, [&](const Member& each) { return !std::ranges::contains(given, Value(each.key)); });
        merged = Value::map(std::move(kept));
      } else if (member.key.starts_with("$setElementOrder/") && merged[field].is_list()) {
        merged = merged.with(field, in_order(merged[field], given));
      } else if (member.key.starts_with("$deleteFromPrimitiveList/")) {
        List kept = merged[field].items();
        std::erase_if(kept, [&](const Value& item) { return std::ranges::contains(given, item); });
        merged = kept.empty() ? merged.without(field) : merged.with(field, Value::list(std::move(kept)));
      }
    }
    return merged;
  }

  PatchType type_;
};

std::optional<Value> json_add(const Value& root, std::string_view path, const Value& value) {
  if (path.empty()) return value;
  const std::string_view parent_path = path.substr(0, path.rfind('/'));
  const Value* parent = find_pointer(root, parent_path);
  if (parent == nullptr || (!parent->is_list() && !parent->is_map())) return std::nullopt;
  if (parent->is_map()) return with_pointer(root, path, value);

  List items = parent->items();
  const std::string_view key = path.substr(parent_path.size() + 1);
  const auto index = key == "-" ? items.size() : list_index(key);
  if (!index || *index > items.size()) return std::nullopt;
  items.insert(items.begin() + static_cast<ptrdiff_t>(*index), value);
  return with_pointer(root, parent_path, Value::list(std::move(items)));
}

std::optional<Value> json_operation(const Value& root, const Value& operation) {
  const std::string_view op = operation["op"].as_string(), path = operation["path"].as_string();
  if (!path.empty() && !path.starts_with('/')) return std::nullopt;
  if (op == "add") return json_add(root, path, operation["value"]);
  if (op == "test") return root;  // the response says whether it held
  // Unlike RFC 6902, the apiserver lets `replace` set a key that is missing.
  if (op == "replace") {
    return find_pointer(root, path) != nullptr ? with_pointer(root, path, operation["value"])
                                               : json_add(root, path, operation["value"]);
  }
  const std::string_view from = op == "remove" ? path : operation["from"].as_string();
  const Value* source = find_pointer(root, from);
  if (source == nullptr) return std::nullopt;
  if (op == "copy") return json_add(root, path, *source);
  const Value without = with_pointer(root, from, std::nullopt);
  if (op == "move") return json_add(without, path, *source);
  return op == "remove" ? std::optional(without) : std::nullopt;
}

std::optional<Value> json_patch(const Value& object, const List& operations) {
  const size_t copies =
      std::ranges::count_if(operations, [](const Value& each) { return each["op"] == Value("copy"); });
  if (operations.size() > max_json_patch_operations || copies > max_json_patch_copies) return std::nullopt;
  std::optional<Value> patched = object;
  for (auto operation = operations.begin(); patched && operation != operations.end(); ++operation) {
    patched = json_operation(*patched, *operation);
  }
  return patched;
}

}  // namespace

std::vector<PatchType> possible_types(const Value& patch, std::string_view api_group, bool forced) {
  if (patch.is_list()) return {PatchType::json};
  if (forced) return {PatchType::apply};
  if (has_directive(patch)) return {PatchType::strategic};
  std::vector<PatchType> types;
  if (patch["apiVersion"].is_string() && patch["kind"].is_string()) types.push_back(PatchType::apply);
  // Custom resources take no strategic patch, and their group always has a dot.
  if (!api_group.contains('.') || api_group.ends_with(".k8s.io")) types.push_back(PatchType::strategic);
  types.push_back(PatchType::merge);
  return types;
}

std::optional<Value> apply_patch(const Value& object, const Value& patch, PatchType type, std::string_view manager) {
  if (type == PatchType::json) return json_patch(object, patch.items());
  if (!patch.is_map()) return std::nullopt;
  return Merger(type).merge(type == PatchType::apply ? drop_abandoned_fields(object, patch, manager) : object, patch);
}

}  // namespace kw::analyzers
