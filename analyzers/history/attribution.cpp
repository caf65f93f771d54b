#include "analyzers/history/attribution.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analyzers/history/diff.hpp"
#include "analyzers/history/managed_fields.hpp"
#include "core/pointer.hpp"

namespace kw::analyzers {
namespace {

using Slot = std::optional<Value>;  // a field's value, or its absence

Slot slot(const Value* value) { return value != nullptr ? Slot(*value) : std::nullopt; }

Slot rewind(const Slot& old, const Slot& replayed, const Slot& after);

Value rewind_map(const Value& old, const Value& replayed, const Value& after) {
  Members members;
  const auto add = [&](const std::string& key) {
    if (auto value = rewind(slot(old.find(key)), slot(replayed.find(key)), slot(after.find(key)))) {
      members.push_back({key, std::move(*value)});
    }
  };
  for (const Member& member : after.members()) add(member.key);
  for (const Member& member : old.members()) {
    if (after.find(member.key) == nullptr) add(member.key);
  }
  return Value::map(std::move(members));
}

Slot rewind_list(const Value& old, const Value& replayed, const Value& after) {
  const std::string_view key = item_key({&old, &replayed, &after});
  List items;
  if (key.empty()) {
    if (old.items().size() != after.items().size() || replayed.items().size() != after.items().size()) return old;
    for (size_t i = 0; i < after.items().size(); ++i) {
      items.push_back(rewind(old.items()[i], replayed.items()[i], after.items()[i]).value_or(Value()));
    }
    return Value::list(std::move(items));
  }
  const auto in_old = pair_by_key(after.items(), old.items(), key);
  const auto in_replayed = pair_by_key(after.items(), replayed.items(), key);
  for (size_t i = 0; i < after.items().size(); ++i) {
    if (!in_old[i] && in_replayed[i]) continue;  // this write added it
    const Slot kept = rewind(in_old[i] ? Slot(old.items()[*in_old[i]]) : std::nullopt,
                             in_replayed[i] ? Slot(replayed.items()[*in_replayed[i]]) : std::nullopt, after.items()[i]);
    if (kept) items.push_back(*kept);
  }
  const auto stays = pair_by_key(old.items(), replayed.items(), key);
  const auto is_there = pair_by_key(old.items(), after.items(), key);
  for (size_t i = 0; i < old.items().size(); ++i) {
    if (stays[i] || is_there[i]) continue;
    items.insert(items.begin() + static_cast<ptrdiff_t>(std::min(i, items.size())), old.items()[i]);  // it removed it
  }
  return Value::list(std::move(items));
}

// `after`, with old values wherever the request (which makes `replayed` of `old`) touches it.
Slot rewind(const Slot& old, const Slot& replayed, const Slot& after) {
  if (replayed == old) return after;
  if (replayed == after || old == after) return old;
  const auto all = [&](bool (Value::*is_kind)() const) {
    return std::ranges::all_of(std::array{&old, &replayed, &after},
                               [&](const Slot* each) { return !*each || (**each.*is_kind)(); });
  };
  const Value none;
  if (all(&Value::is_map)) {
    Value map = rewind_map(old.value_or(none), replayed.value_or(none), after.value_or(none));
    return map.members().empty() && !old ? std::nullopt : Slot(std::move(map));
  }
  return old && all(&Value::is_list) ? rewind_list(*old, replayed.value_or(none), after.value_or(none)) : old;
}

// `object` with the value that `source` has at `path`. A map that this leaves empty goes too, unless `source` has it.
Value copy_field(Value object, const Value& source, std::string_view path) {
  object = with_pointer(object, path, slot(find_pointer(source, path)));
  for (path = path.substr(0, path.rfind('/')); !path.empty(); path = path.substr(0, path.rfind('/'))) {
    const Value* parent = find_pointer(object, path);
    if (parent == nullptr || !parent->is_map() || !parent->members().empty() || find_pointer(source, path) != nullptr)
      break;
    object = with_pointer(object, path, std::nullopt);
  }
  return object;
}

// `from`, with those of its differences to `to` that `wanted` picks.
template <class Wanted>
Value take_changes(Value from, const Value& to, Wanted wanted) {
  for (const Change& change : diff(from, to)) {
    const bool is_list_item = list_index(change.path.substr(change.path.rfind('/') + 1)).has_value();
    if (!is_list_item && wanted(change)) from = copy_field(from, to, change.path);
  }
  return from;
}

Value desired_state(const Value& object) { return object.without("metadata").without("status"); }

class Attributor {
 public:
  Attributor(const State& last, const Value& old, const Value& after, const Write& write)
      : last_(last), old_(old), after_(after), write_(write), row_(write.row()) {
    if (managed_entries(old_).empty()) return;
    others_ = entries_written_since(old_, after_);
    std::erase_if(others_, [this](const Value& entry) {
      const bool folded_scale = !last_.exact && entry["subresource"].as_string() == "scale";
      return is_own(entry) || folded_scale || entry["manager"].as_string() == "before-first-apply";
    });
  }

  Attribution run() const {
    std::string gap = sign_of_gap();
    const bool converted = old_["apiVersion"] != after_["apiVersion"];
    const bool suspect = !gap.empty() || converted;
    const Slot replayed = row_.verb == Verb::patch ? write_.replay(old_) : std::nullopt;
    if (!replayed && !suspect) return {old_, ""};

    const Value accounted = replayed ? without_others_values(*replayed) : accounted_by_ownership(converted);
    Value before = rewind(old_, accounted, after_).value_or(old_);
    // What else differs between two API versions is conversion, which nobody did.
    if (converted) return {before, gap};
    if (!suspect) before = without_server_changes(before, accounted);
    if (diff(old_, before).empty()) return {old_, gap};
    return {before, gap.empty() ? "the request does not account for every change" : gap};
  }

 private:
  bool is_own(const Value& entry) const {
    return entry["manager"].as_string() == write_.manager() && entry["subresource"].as_string() == row_.subresource;
  }

  int64_t generation_step() const {
    return after_["metadata"]["generation"].as_int() - old_["metadata"]["generation"].as_int();
  }

  std::string sign_of_gap() const {
    if (last_.stale) return "a write in between was logged without its bodies";
    if (!others_.empty()) {
      return fmt::format("managedFields show a write by {} at {} that is not in the log",
                         others_.front()["manager"].as_string(), others_.front()["time"].as_string());
    }
    const bool has_generation = old_["metadata"].find("generation") != nullptr;
    if (has_generation && generation_step() > (row_.subresource == "status" ? 0 : 1)) {
      return fmt::format("the generation went up by {}", generation_step());
    }
    if (!row_.gap) return "";
    return fmt::format("the request started from resourceVersion {}, which is not in the log", row_.base_version);
  }

  // A patch that repeats what a missed write set changes nothing, and the field stays with that write's manager.
  Value without_others_values(const Value& replayed) const {
    if (others_.empty()) return replayed;
    return take_changes(replayed, old_, [&](const Change& change) {
      const List owners = owners_of(after_, change.path);
      return change.old_value && change.old_value == slot(find_pointer(after_, change.path)) &&
             std::ranges::any_of(owners, [&](const Value& owner) { return std::ranges::count(others_, owner) > 0; });
    });
  }

  // An update holds the whole object, the missed changes included, so only managedFields can tell its own.
  Value accounted_by_ownership(bool converted) const {
    const auto is_status = [](const Value& entry) { return entry["subresource"].as_string() == "status"; };
    if (!others_.empty() && std::ranges::all_of(others_, is_status) && row_.subresource.empty() &&
        generation_step() <= 1) {
      return copy_field(after_, old_, "/status");
    }
    if (others_.empty() && !converted) return old_;  // the missed write may have had the same manager
    return take_changes(old_, after_, [&](const Change& change) {
      return change.new_value &&
             std::ranges::any_of(owners_of(after_, change.path), [&](const Value& owner) { return is_own(owner); });
    });
  }

  // With no sign of a missed write, what defaulting and admission did is part of this one.
  Value without_server_changes(const Value& before, const Value& replayed) const {
    // One step in generation is one change of the spec. If the request made one, it made them all.
    const bool spec_is_own = generation_step() == 1 && desired_state(replayed) != desired_state(old_);
    Value own = before;
    if (spec_is_own) own = copy_field(desired_state(old_).with("metadata", before["metadata"]), before, "/status");
    return take_changes(own, old_, [&](const Change& undo) {
      const bool added = !undo.new_value;
      if (undo.path == "/metadata/annotations/deprecated.daemonset.template.generation") return true;
      if (added && is_within(undo.path, "/spec") && old_["metadata"].find("generation") == nullptr) return true;
      // Admission runs after fields get their managers, so what it sets has none.
      return undo.old_value && !managed_entries(after_).empty() && owners_of(after_, undo.path).empty();
    });
  }

  const State& last_;
  const Value& old_;
  const Value& after_;
  const Write& write_;
  const Row& row_;
  List others_;  // managedFields entries that show a write by someone else
};

}  // namespace

Attribution attribute(const State& last, const Value& after, const Write& write) {
  const Value old = last.object.value_or(Value());
  const std::string_view known = old["metadata"]["resourceVersion"].as_string();
  const Row& row = write.row();
  const auto is_known = [&](int64_t version) { return version > 0 && std::to_string(version) == known; };
  const bool unbroken = is_known(row.base_version) || is_known(row.version);
  if (last.exact && unbroken && old["apiVersion"] == after["apiVersion"]) return {old, ""};
  return Attributor(last, old, after, write).run();
}

}  // namespace kw::analyzers
