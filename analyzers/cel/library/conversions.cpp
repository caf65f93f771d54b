#include <algorithm>
#include <charconv>
#include <cmath>

#include "analyzers/cel/library/library.hpp"
#include "analyzers/cel/unicode.hpp"

namespace kw::cel {
namespace {

using enum Type;

constexpr double two_to_the_63 = 9223372036854775808.0;

Value same(Call& call) { return call[0]; }

// As Go's strconv reads numbers: all of the text, and a plus sign only where a minus sign could stand.
template <class Number>
Value parse_as(Call& call) {
  std::string_view text = call.text(0);
  if (std::is_signed_v<Number> && text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end())
    return call.fail("cannot convert '{}' to that number type", call.text(0));
  if constexpr (std::is_unsigned_v<Number>) return Value::unsigned_integer(number);
  return number;
}

Value real_to_integer(Call& call) {
  const double number = call[0].as_double();
  return std::abs(number) < two_to_the_63 ? Value(static_cast<int64_t>(number)) : call.fail("out of range for an int");
}

Value real_to_unsigned(Call& call) {
  const double number = call[0].as_double();
  const bool fits = number >= 0 && number < 2 * two_to_the_63;
  return fits ? Value::unsigned_integer(static_cast<uint64_t>(number)) : call.fail("out of range for a uint");
}

// Go's %g.
Value real_to_string(Call& call) {
  const double number = call[0].as_double();
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "+Inf" : "-Inf";
  char text[32];
  return std::string_view(text, std::to_chars(text, std::end(text), number, std::chars_format::general).ptr);
}

Value string_to_bool(Call& call) {
  for (const std::string_view yes : {"1", "t", "T", "true", "TRUE", "True"}) {
    if (call.text(0) == yes) return true;
  }
  for (const std::string_view no : {"0", "f", "F", "false", "FALSE", "False"}) {
    if (call.text(0) == no) return false;
  }
  return call.fail("cannot convert '{}' to a bool", call.text(0));
}

void add_number_conversions(Library& library) {
  library.global("int", {integer}, same);
  library.global("int", {string}, parse_as<int64_t>);
  library.global("int", {real}, real_to_integer);
  library.global("int", {unsigned_integer}, [](Call& call) {
    return call[0].as_unsigned() <= INT64_MAX ? Value(call[0].as_unsigned()) : call.fail("out of range for an int");
  });
  library.global("uint", {unsigned_integer}, same);
  library.global("uint", {string}, parse_as<uint64_t>);
  library.global("uint", {real}, real_to_unsigned);
  library.global("uint", {integer}, [](Call& call) {
    return call.integer(0) >= 0 ? Value::unsigned_integer(call.integer(0)) : call.fail("out of range for a uint");
  });
  library.global("double", {string}, parse_as<double>);
  for (const Type number : {real, integer, unsigned_integer}) {
    library.global("double", {number}, [](Call& call) -> Value { return call[0].as_double(); });
  }
}

}  // namespace

void add_conversions(Library& library) {
  add_number_conversions(library);
  library.global("string", {string}, same);
  library.global("string", {integer}, [](Call& call) -> Value { return std::to_string(call.integer(0)); });
  library.global("string", {unsigned_integer},
                 [](Call& call) -> Value { return std::to_string(call[0].as_unsigned()); });
  library.global("string", {real}, real_to_string);
  library.global("string", {boolean}, [](Call& call) -> Value { return call[0].as_bool() ? "true" : "false"; });
  library.global("string", {bytes}, [](Call& call) {
    const std::string& data = call.as<Bytes>(0).data;
    return is_utf8(data) ? Value(data) : call.fail("these bytes are not valid UTF-8");
  });
  library.global("bytes", {bytes}, same, Cost::own);
  library.global("bytes", {string}, [](Call& call) { return make<Bytes>(std::string(call.text(0))); });
  library.global("bool", {boolean}, same);
  library.global("bool", {string}, string_to_bool);
  library.global(
      "dyn", {any}, [](Call& call) { return call.frame.charge_copy(call[0]) ? call[0] : Value(); }, Cost::own);
  library.global("type", {any}, [](Call& call) { return make<TypeValue>(type_of(call[0])); }, Cost::own);
}

}  // namespace kw::cel
