// Lists and sets.
#include <algorithm>
#include <numeric>

#include "analyzers/cel/library/library.hpp"

namespace kw::cel {
namespace {

using enum Type;

// Fails unless every pair of `items` has an order.
bool require_order(Frame& frame, const List& items) {
  for (const Value& item : items) {
    const auto order = compare(item, items.front());
    if (!order || *order == std::partial_ordering::unordered) {
      frame.fail("no such overload: {} and {} have no order", type_name(items.front()), type_name(item));
      return false;
    }
    if (item.opaque() != nullptr && !frame.charge_shallow(item)) return false;
  }
  return true;
}

bool contains(Frame& frame, const List& items, const Value& wanted) {
  return std::ranges::any_of(items, [&](const Value& item) { return frame.equal(item, wanted) || frame.failed(); });
}

bool contains_all(Frame& frame, const List& items, const List& wanted) {
  return std::ranges::all_of(wanted, [&](const Value& one) { return contains(frame, items, one) && !frame.failed(); });
}

Value intersects(Call& call) {
  return std::ranges::any_of(call.items(0), [&](const Value& one) { return contains(call.frame, call.items(1), one); });
}

template <bool greatest>
Value extreme(Call& call) {
  const List& items = call.items(0);
  if (items.empty()) return call.fail("an empty list has no {}", greatest ? "max" : "min");
  if (!require_order(call.frame, items)) return {};
  return greatest ? *std::max_element(items.begin(), items.end(), key_less)
                  : *std::min_element(items.begin(), items.end(), key_less);
}

Value is_sorted(Call& call) {
  const List& items = call.items(0);
  return require_order(call.frame, items) && std::is_sorted(items.begin(), items.end(), key_less);
}

Value sum(Call& call) {
  static const std::vector<const Overload*> additions = find_overloads("+", false, 2);
  const List& items = call.items(0);
  if (items.empty()) return 0;
  const Type type = type_of(items.front());
  if (!items.front().is_number() && type != duration) return call.fail("cannot sum a list of {}", name_of(type));
  const auto adds_these = [&](const Overload* one) { return one->parameters == std::vector{type, type}; };
  const Overload& addition = **std::ranges::find_if(additions, adds_these);

  Value total = items.front();
  for (size_t i = 1; i < items.size() && !call.frame.failed(); ++i) {
    const Value* const operands[] = {&total, &items[i]};
    if (type_of(items[i]) != type) return call.frame.no_overload("+", operands);
    Call step(call.frame, operands);
    total = addition.apply(step);
  }
  return total;
}

template <bool last>
Value index_of(Call& call) {
  const List& items = call.items(0);
  for (size_t step = 0; step < items.size() && !call.frame.failed(); ++step) {
    const size_t index = last ? items.size() - 1 - step : step;
    if (call.frame.equal(items[index], call[1])) return index;
  }
  return -1;
}

Value includes(Call& call) {
  return call[0].is_list() ? contains(call.frame, call.items(0), call[1]) : call.frame.equal(call[0], call[1]);
}

Value slice(Call& call) {
  const List& items = call.items(0);
  const int64_t start = call.integer(1), end = call.integer(2);
  if (start < 0 || start > end || end > std::ssize(items)) {
    return call.fail("cannot slice({}, {}) a list of {}", start, end, items.size());
  }
  Value part = Value::list({items.begin() + start, items.begin() + end});
  call.frame.charge_shallow(part);
  return part;
}

void flatten_into(List& flat, Frame& frame, const List& items, int64_t depth) {
  for (const Value& item : items) {
    if (!frame.charge_copy(item)) return;
    if (item.is_list() && depth > 0) {
      flatten_into(flat, frame, item.items(), depth - 1);
    } else {
      flat.push_back(item);
    }
  }
}

Value flatten(Call& call) {
  const int64_t depth = call.size() > 1 ? call.integer(1) : 1;
  if (depth < 0) return call.fail("flatten() needs a depth of 0 or more");
  List flat;
  flatten_into(flat, call.frame, call.items(0), depth);
  return Value::list(std::move(flat));
}

Value distinct(Call& call) {
  List kept;
  for (const Value& item : call.items(0)) {
    if (!contains(call.frame, kept, item)) kept.push_back(item);
  }
  return Value::list(std::move(kept));
}

Value range(Call& call) {
  const size_t count = std::max<int64_t>(call.integer(0), 0);
  if (!call.frame.charge(count)) return {};
  List numbers;
  numbers.reserve(count);
  while (numbers.size() < count) numbers.emplace_back(numbers.size());
  return Value::list(std::move(numbers));
}

}  // namespace

Value sorted_by(Frame& frame, const List& items, const List& keys) {
  if (!require_order(frame, keys)) return {};
  const auto other_type = [&](const Value& key) { return type_of(key) != type_of(keys.front()); };
  if (std::ranges::any_of(keys, other_type)) return frame.fail("cannot sort a list of mixed types");
  std::vector<size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return key_less(keys[a], keys[b]); });
  List sorted;
  sorted.reserve(items.size());
  for (const size_t index : order) sorted.push_back(items[index]);
  return Value::list(std::move(sorted));
}

void add_lists(Library& library) {
  library.member("isSorted", {list}, is_sorted);
  library.member("sum", {list}, sum);
  library.member("min", {list}, extreme<false>);
  library.member("max", {list}, extreme<true>);
  library.member("indexOf", {list, any}, index_of<false>, Cost::own);
  library.member("lastIndexOf", {list, any}, index_of<true>, Cost::own);
  library.member("includes", {any, any}, includes, Cost::own);
  library.member("slice", {list, integer, integer}, slice, Cost::own);
  library.member("flatten", {list}, flatten, Cost::own);
  library.member("flatten", {list, integer}, flatten, Cost::own);
  library.member("distinct", {list}, distinct);
  library.member("reverse", {list},
                 [](Call& call) { return Value::list({call.items(0).rbegin(), call.items(0).rend()}); });
  library.member("sort", {list}, [](Call& call) { return sorted_by(call.frame, call.items(0), call.items(0)); });
  library.global("lists.range", {integer}, range);

  library.global("sets.intersects", {list, list}, intersects);
  library.global("sets.contains", {list, list},
                 [](Call& call) -> Value { return contains_all(call.frame, call.items(0), call.items(1)); });
  library.global("sets.equivalent", {list, list}, [](Call& call) -> Value {
    return contains_all(call.frame, call.items(0), call.items(1)) &&
           contains_all(call.frame, call.items(1), call.items(0));
  });
}

}  // namespace kw::cel
