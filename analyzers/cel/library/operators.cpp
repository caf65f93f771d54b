// Arithmetic, comparison, membership and size.
#include <algorithm>

#include "analyzers/cel/library/library.hpp"
#include "analyzers/cel/unicode.hpp"

namespace kw::cel {
namespace {

using enum Type;

// Whole numbers of either kind, in a type where sums and quotients cannot overflow.
__int128 wide(const Value& number) { return __int128{number.as_int()} + number.as_unsigned(); }

// `result` as the kind of the first operand.
Value narrowed(Call& call, __int128 result) {
  const bool is_signed = call[0].kind() == Value::Kind::integer;
  if (is_signed && result >= INT64_MIN && result <= INT64_MAX) return static_cast<int64_t>(result);
  if (!is_signed && result >= 0 && result <= UINT64_MAX) return Value::unsigned_integer(static_cast<uint64_t>(result));
  return call.fail("integer overflow");
}

Value multiply(Call& call) {
  __int128 product = 0;
  const bool overflow = __builtin_mul_overflow(wide(call[0]), wide(call[1]), &product);
  return overflow ? call.fail("integer overflow") : narrowed(call, product);
}

Value divide(Call& call) {
  return wide(call[1]) == 0 ? call.fail("division by zero") : narrowed(call, wide(call[0]) / wide(call[1]));
}

Value remainder(Call& call) {
  if (wide(call[1]) == 0) return call.fail("modulus by zero");
  if (call.integer(0) == INT64_MIN && call.integer(1) == -1) return call.fail("integer overflow");
  return narrowed(call, wide(call[0]) % wide(call[1]));
}

Value concatenate_lists(Call& call) {
  if (call.items(0).empty() || call.items(1).empty()) return call[call.items(0).empty() ? 1 : 0];
  List items;
  items.reserve(call.items(0).size() + call.items(1).size());
  for (const size_t side : {0, 1}) items.insert(items.end(), call.items(side).begin(), call.items(side).end());
  return Value::list(std::move(items));
}

template <bool (*holds)(std::partial_ordering)>
Value ordered(Call& call) {
  if (const auto order = compare(call[0], call[1])) return holds(*order);
  return call.fail("no such overload: {} and {} have no order", type_name(call[0]), type_name(call[1]));
}

bool is_below(std::partial_ordering order) { return std::is_lt(order); }
bool is_at_most(std::partial_ordering order) { return std::is_lteq(order); }
bool is_above(std::partial_ordering order) { return std::is_gt(order); }
bool is_at_least(std::partial_ordering order) { return std::is_gteq(order); }

Value in_list(Call& call) {
  for (const Value& item : call.items(1)) {
    if (call.frame.equal(call[0], item) || call.frame.failed()) return true;
  }
  return false;
}

void add_arithmetic(Library& library) {
  library.global("+", {string, string},
                 [](Call& call) -> Value { return std::string(call.text(0)).append(call.text(1)); });
  for (const Type whole : {integer, unsigned_integer}) {
    library.global("+", {whole, whole}, [](Call& call) { return narrowed(call, wide(call[0]) + wide(call[1])); });
    library.global("-", {whole, whole}, [](Call& call) { return narrowed(call, wide(call[0]) - wide(call[1])); });
    library.global("*", {whole, whole}, multiply);
    library.global("/", {whole, whole}, divide);
    library.global("%", {whole, whole}, remainder);
  }
  library.global("+", {list, list}, concatenate_lists);
  library.global("+", {bytes, bytes},
                 [](Call& call) { return make<Bytes>(call.as<Bytes>(0).data + call.as<Bytes>(1).data); });
  library.global("+", {real, real}, [](Call& call) -> Value { return call[0].as_double() + call[1].as_double(); });
  library.global("-", {real, real}, [](Call& call) -> Value { return call[0].as_double() - call[1].as_double(); });
  library.global("*", {real, real}, [](Call& call) -> Value { return call[0].as_double() * call[1].as_double(); });
  library.global("/", {real, real}, [](Call& call) -> Value { return call[0].as_double() / call[1].as_double(); });
  library.global("-", {integer}, [](Call& call) { return narrowed(call, -wide(call[0])); });
  library.global("-", {real}, [](Call& call) -> Value { return -call[0].as_double(); });
}

void add_size(Library& library, Type type, Library::Apply size, Cost cost) {
  library.global("size", {type}, size, cost);
  library.member("size", {type}, size, cost);
}

}  // namespace

void add_operators(Library& library) {
  add_arithmetic(library);
  library.global("!", {boolean}, [](Call& call) -> Value { return !call[0].as_bool(); }, Cost::own);
  library.global("==", {any, any}, [](Call& call) -> Value { return call.frame.equal(call[0], call[1]); }, Cost::own);
  library.global("!=", {any, any}, [](Call& call) -> Value { return !call.frame.equal(call[0], call[1]); }, Cost::own);
  library.global("<", {any, any}, ordered<is_below>);
  library.global("<=", {any, any}, ordered<is_at_most>);
  library.global(">", {any, any}, ordered<is_above>);
  library.global(">=", {any, any}, ordered<is_at_least>);
  library.global("in", {any, list}, in_list, Cost::own);
  library.global("in", {any, map}, [](Call& call) -> Value { return find_key(call[1], call[0]) != nullptr; });

  add_size(library, list, [](Call& call) -> Value { return call.items(0).size(); }, Cost::own);
  add_size(library, string, [](Call& call) -> Value { return count_characters(call.text(0)); }, Cost::linear);
  add_size(library, map, [](Call& call) -> Value { return map_size(call[0]); }, Cost::own);
  add_size(library, bytes, [](Call& call) -> Value { return call.as<Bytes>(0).data.size(); }, Cost::own);
}

}  // namespace kw::cel
