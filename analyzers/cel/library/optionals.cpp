// Optionals. hasValue(), or() and orValue() evaluate lazily, so they are nodes of their own.
#include "analyzers/cel/library/library.hpp"

namespace kw::cel {
namespace {

using enum Type;

bool is_zero(const Value& value) {
  switch (type_of(value)) {
    case null:
      return true;
    case boolean:
      return !value.as_bool();
    case string:
      return value.as_string().empty();
    case list:
      return value.items().empty();
    case map:
      return map_size(value) == 0;
    case bytes:
      return unbox<Bytes>(value).data.empty();
    case duration:
      return unbox<Span>(value).nanoseconds == 0;
    case timestamp:
      return unbox<Timestamp>(value).time == absl::UniversalEpoch();
    default:
      return value.is_number() && value.as_double() == 0;
  }
}

Value some(Call& call, const Value& value) { return call.frame.charge_copy(value) ? make<Optional>(value) : Value(); }

Value held(Call& call) {
  const std::optional<Value>& value = call.as<Optional>(0).value;
  return value && call.frame.charge_copy(*value) ? *value : call.fail("optional.none() has no value");
}

Value present_values(Call& call) {
  List values;
  for (const Value& item : call.items(0)) {
    const Value* value = Node::contents(call.frame, item);
    if (value == nullptr || !call.frame.charge_copy(*value)) return {};
    if (value != &Node::absent) values.push_back(*value);
  }
  return Value::list(std::move(values));
}

template <bool first>
Value end_of_list(Call& call) {
  const List& items = call.items(0);
  return items.empty() ? make<Optional>() : some(call, first ? items.front() : items.back());
}

}  // namespace

void add_optionals(Library& library) {
  library.global("optional.none", {}, [](Call&) { return make<Optional>(); });
  library.global("optional.of", {any}, [](Call& call) { return some(call, call[0]); }, Cost::own);
  library.global(
      "optional.ofNonZeroValue", {any},
      [](Call& call) { return is_zero(call[0]) ? make<Optional>() : some(call, call[0]); }, Cost::own);
  library.global("optional.unwrap", {list}, present_values);
  library.member("unwrapOpt", {list}, present_values);
  library.member("value", {optional}, held);
  library.member("first", {list}, end_of_list<true>, Cost::own);
  library.member("last", {list}, end_of_list<false>, Cost::own);
}

}  // namespace kw::cel
