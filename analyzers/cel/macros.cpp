// Comprehensions, and the macros on optionals.
#include "analyzers/cel/nodes.hpp"

namespace kw::cel {
namespace {

// Binds the macro's variables to each element in turn, and calls `visit` for those that pass the filter, with the
// element's index or key. Stops when `visit` returns false or the frame fails.
template <class Visit>
void for_each_element(const Macro& macro, Frame& frame, Visit visit) {
  Value scratch;
  const Value* range = macro.range->evaluate(frame, scratch);
  if (range == nullptr) return;

  const auto offer = [&](const Value& key, const Value& element) {
    frame.locals[macro.first_local] = macro.variables == 1 && range->is_list() ? &element : &key;
    if (macro.variables == 2) frame.locals[macro.first_local + 1] = &element;
    if (!frame.charge_copy(key)) return false;
    const Value* wanted = macro.filter ? evaluate_condition(*macro.filter, frame) : truth(true);
    return wanted != nullptr && (!wanted->as_bool() || visit(key)) && !frame.failed();
  };
  if (range->is_list()) {
    const List& items = range->items();
    for (size_t i = 0; i < items.size() && offer(i, items[i]);) ++i;
  } else if (range->is_map()) {
    for (const Member& member : range->members()) {
      if (!offer(member.key, member.value)) break;
    }
  } else if (const auto* map = unbox_if<KeyedMap>(*range)) {
    for (const auto& [key, element] : map->entries) {
      if (!offer(key, element)) break;
    }
  } else {
    frame.fail("expected a list or a map to loop over, found {}", type_name(*range));
  }
}

// Calls `collect` with each element's key and the body's value for it.
template <class Collect>
void for_each_result(const Macro& macro, Frame& frame, Collect collect) {
  Value scratch;
  for_each_element(macro, frame, [&](const Value& key) {
    const Value* result = macro.body->evaluate(frame, scratch);
    if (result != nullptr && frame.charge_copy(*result)) collect(key, *result);
    return true;
  });
}

template <bool deciding>
const Value* quantify(const Macro& macro, Frame& frame, Value& scratch) {
  Undecided undecided;
  bool decided = false;
  for_each_element(macro, frame, [&](const Value&) {
    decided = undecided.decides(frame, macro.body->evaluate(frame, scratch), deciding);
    return !decided;
  });
  if (frame.failed()) return nullptr;
  return decided ? truth(deciding) : undecided.conclude(frame, !deciding);
}

const Value* exists_one(const Macro& macro, Frame& frame, Value& scratch) {
  size_t count = 0;
  for_each_element(macro, frame, [&](const Value&) {
    const Value* holds = evaluate_condition(*macro.body, frame);
    count += holds != nullptr && holds->as_bool();
    return true;
  });
  return yield(frame, scratch, count == 1);
}

const Value* transform_list(const Macro& macro, Frame& frame, Value& scratch) {
  List results;
  for_each_result(macro, frame, [&](const Value&, const Value& result) { results.push_back(result); });
  return yield(frame, scratch, Value::list(std::move(results)));
}

const Value* transform_map(const Macro& macro, Frame& frame, Value& scratch) {
  Entries entries;
  for_each_result(macro, frame, [&](const Value& key, const Value& result) { entries.emplace_back(key, result); });
  return frame.failed() ? nullptr : yield(frame, scratch, frame.make_map(std::move(entries)));
}

const Value* transform_map_entry(const Macro& macro, Frame& frame, Value& scratch) {
  Entries entries;
  for_each_result(macro, frame, [&](const Value&, const Value& result) {
    if (type_of(result) != Type::map) {
      frame.fail("transformMapEntry() needs a map for each element, not {}", type_name(result));
      return;
    }
    for (auto& entry : entries_of(result)) {
      if (frame.charge_copy(entry.first) && frame.charge_copy(entry.second)) entries.push_back(std::move(entry));
    }
  });
  return frame.failed() ? nullptr : yield(frame, scratch, frame.make_map(std::move(entries)));
}

const Value* sort_by(const Macro& macro, Frame& frame, Value& scratch) {
  List items, keys;
  for_each_result(macro, frame, [&](const Value&, const Value& key) {
    const Value& item = *frame.locals[macro.first_local];
    frame.charge_copy(item);
    items.push_back(item);
    keys.push_back(key);
  });
  return frame.failed() ? nullptr : yield(frame, scratch, sorted_by(frame, items, keys));
}

template <bool flat>
const Value* map_optional(const Macro& macro, Frame& frame, Value& scratch) {
  Value held;
  const Value* value = macro.range->unwrap(frame, held);
  if (value != nullptr && value != &Node::absent) {
    frame.locals[macro.first_local] = value;
    value = flat ? macro.body->unwrap(frame, scratch) : macro.body->evaluate(frame, scratch);
  }
  return yield_optional(frame, scratch, value);
}

using Evaluate = const Value* (*)(const Macro&, Frame&, Value&);

Evaluate evaluator_of(std::string_view name) {
  if (name == "all") return quantify<false>;
  if (name == "exists") return quantify<true>;
  if (name == "exists_one" || name == "existsOne") return exists_one;
  if (name == "transformMap") return transform_map;
  if (name == "transformMapEntry") return transform_map_entry;
  if (name == "sortBy") return sort_by;
  if (name == "optMap") return map_optional<false>;
  if (name == "optFlatMap") return map_optional<true>;
  return transform_list;  // map, filter and transformList
}

}  // namespace

NodePtr macro_node(std::string_view name, Macro macro) {
  if (name == "filter") macro.filter = std::exchange(macro.body, local_node(macro.first_local));
  return node([evaluate = evaluator_of(name), macro = std::move(macro)](Frame& frame, Value& scratch) {
    return evaluate(macro, frame, scratch);
  });
}

}  // namespace kw::cel
