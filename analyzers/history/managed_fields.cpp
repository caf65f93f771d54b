#include "analyzers/history/managed_fields.hpp"

#include <algorithm>
#include <array>

#include "core/json.hpp"
#include "core/pointer.hpp"

namespace kw::analyzers {
namespace {

// Whether a fieldsV1 key, `k:{"name":"app"}` or `v:"value"`, selects this list item.
bool selects(std::string_view field, const Value& item) {
  if (!field.starts_with("k:") && !field.starts_with("v:")) return false;
  const Value wanted = try_parse_json(field.substr(2)).value_or(Value());
  if (field.starts_with("v:")) return wanted == item;
  // A config may leave out a key that has a default, such as a port's protocol.
  const auto has = [&](const Member& key) { return item[key.key] == key.value; };
  const auto allows = [&](const Member& key) { return item[key.key].is_null() || has(key); };
  return std::ranges::any_of(wanted.members(), has) && std::ranges::all_of(wanted.members(), allows);
}

const Value* item_fields(const Value& fields, const Value& item) {
  const auto found =
      std::ranges::find_if(fields.members(), [&](const Member& field) { return selects(field.key, item); });
  return found != fields.members().end() ? &found->value : nullptr;
}

bool owns(const Value& entry, const Value& object, std::string_view pointer) {
  const Value* fields = entry.find("fieldsV1");
  if (fields == nullptr || fields->members().empty()) return false;
  for (const Value* at = &object; !pointer.empty() && !fields->members().empty();) {
    const std::string key = pop_key(pointer);
    const bool in_list = at->is_list();
    at = find_pointer(*at, child_pointer("", key));
    if (at == nullptr) return false;
    fields = in_list ? item_fields(*fields, *at) : fields->find("f:" + key);
    if (fields == nullptr) return false;
  }
  return true;
}

bool is_subset(const Value& fields, const Value& of) {
  return std::ranges::all_of(fields.members(), [&](const Member& field) {
    const Value* other = of.find(field.key);
    return other != nullptr && is_subset(field.value, *other);
  });
}

// `own` and `others` are the fieldsV1 at this place of the applying manager and of the other managers.
Value drop_abandoned(const Value& live, const Value& config, const Value& own, const List& others) {
  // Null if the child is abandoned.
  const auto keep = [&](const Value& child, const Value* configured, const auto& fields_of) -> std::optional<Value> {
    const Value* own_child = fields_of(own);
    if (own_child == nullptr) return child;
    List other_children;
    for (const Value& other : others) {
      if (const Value* fields = fields_of(other)) other_children.push_back(*fields);
    }
    const bool is_container = live.is_map() && !own_child->members().empty();
    if (configured == nullptr && other_children.empty() && !is_container) return std::nullopt;
    Value kept = drop_abandoned(child, configured != nullptr ? *configured : Value(), *own_child, other_children);
    const bool emptied = configured == nullptr && kept.members().empty() && kept.items().empty() && kept != child;
    return emptied ? std::nullopt : std::optional(std::move(kept));
  };

  if (own.members().empty()) return live;
  if (live.is_list()) {
    List items;
    for (const Value& item : live.items()) {
      const Value* own_item = item_fields(own, item);
      const auto same = std::ranges::find_if(config.items(), [&](const Value& candidate) {
        return own_item != nullptr && item_fields(own, candidate) == own_item;
      });
      const auto fields_of = [&](const Value& fields) { return item_fields(fields, item); };
      if (auto kept = keep(item, same != config.items().end() ? &*same : nullptr, fields_of))
        items.push_back(std::move(*kept));
    }
    return Value::list(std::move(items));
  }
  if (!live.is_map()) return live;
  Members members;
  for (const Member& member : live.members()) {
    const auto fields_of = [field = "f:" + member.key](const Value& fields) { return fields.find(field); };
    if (auto kept = keep(member.value, config.find(member.key), fields_of))
      members.push_back({member.key, std::move(*kept)});
  }
  return Value::map(std::move(members));
}

}  // namespace

const List& managed_entries(const Value& object) { return object["metadata"]["managedFields"].items(); }

List owners_of(const Value& object, std::string_view pointer) {
  List owners;
  for (const Value& entry : managed_entries(object)) {
    if (owns(entry, object, pointer)) owners.push_back(entry);
  }
  return owners;
}

List entries_written_since(const Value& before, const Value& after) {
  List written;
  for (const Value& entry : managed_entries(after)) {
    const auto covers_it = [&](const Value& old) {
      return std::ranges::all_of(std::array{"manager", "operation", "subresource", "time"},
                                 [&](const char* key) { return old[key] == entry[key]; }) &&
             is_subset(entry["fieldsV1"], old["fieldsV1"]);
    };
    if (std::ranges::none_of(managed_entries(before), covers_it)) written.push_back(entry);
  }
  return written;
}

Value drop_abandoned_fields(const Value& object, const Value& config, std::string_view manager) {
  Value own;
  List others;
  for (const Value& entry : managed_entries(object)) {
    if (entry["manager"].as_string() == manager && entry["operation"].as_string() == "Apply") {
      own = entry["fieldsV1"];
    } else {
      others.push_back(entry["fieldsV1"]);
    }
  }
  return drop_abandoned(object, config, own, others);
}

}  // namespace kw::analyzers
