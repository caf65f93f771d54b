// Kubernetes resource quantities: "500m", "1.5Gi", "2e3".
#include <boost/multiprecision/cpp_int.hpp>
#include <re2/re2.h>

#include "analyzers/cel/library/library.hpp"

namespace kw::cel {
namespace {

using Big = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

constexpr int64_t billion = 1'000'000'000;

struct Quantity {
  static constexpr Type type = Type::quantity;
  Big billionths;
  // Kubernetes calls a quantity an integer by how it holds it, so "1k" is one, and "1000m" and "1.5Gi" are not.
  bool held_whole = true;

  bool operator==(const Quantity& other) const { return billionths == other.billionths; }
  bool is_integer() const { return held_whole && abs(billionths / billion) <= INT64_MAX; }
  double approximate() const { return billionths.convert_to<double>() / billion; }
  Value to_json() const {
    return is_integer() ? Value((billionths / billion).convert_to<int64_t>()) : Value(approximate());
  }
};

struct Scale {
  int tens = 0;
  int twos = 0;
};

// `suffix` matched the pattern below.
Scale scale_of(const std::string& suffix) {
  if (suffix.empty()) return {};
  if (suffix.ends_with('i')) return {.twos = 10 * static_cast<int>(std::string_view(" KMGTPE").find(suffix[0]))};
  if (suffix.size() > 1) return {.tens = std::stoi(suffix.substr(1))};
  return {.tens = 3 * static_cast<int>(std::string_view("num kMGTPE").find(suffix[0])) - 9};
}

std::optional<Quantity> parse_quantity(std::string_view text) {
  // The bounds on digits and exponent keep the arithmetic quick.
  static const RE2 shape(R"(([+-]?)0*(\d{0,100})(?:\.(\d{0,100}))?([KMGTPE]i|[eE][+-]?0*\d{1,3}|[numkMGTPE]?))");
  std::string sign, whole, fraction, suffix;
  if (text.empty() || !RE2::FullMatch(text, shape, &sign, &whole, &fraction, &suffix)) return std::nullopt;
  const Scale scale = scale_of(suffix);
  const int whole_digits = std::max<int>(static_cast<int>(whole.size()), 1);
  const int fraction_digits = static_cast<int>(fraction.size());

  Big amount;
  for (const char digit : whole + fraction) amount = amount * 10 + (digit - '0');
  amount <<= scale.twos;
  const int exponent = 9 + scale.tens - fraction_digits;
  const Big power = pow(Big(10), static_cast<unsigned>(std::abs(exponent)));
  amount = exponent >= 0 ? amount * power : (amount + power - 1) / power;  // rounds away from zero
  if (scale.twos > 0) amount = std::min(amount, Big(INT64_MAX) * billion);

  const bool held_whole = scale.twos > 0 ? fraction.empty() && whole_digits + scale.twos * 3 / 10 < 15
                                         : whole_digits + fraction_digits <= 18 && scale.tens >= fraction_digits;
  return Quantity{sign == "-" ? -amount : amount, held_whole};
}

Value string_to_quantity(Call& call) {
  auto parsed = parse_quantity(call.text(0));
  return parsed ? box(std::move(*parsed)) : call.fail("'{}' is not a quantity such as '500m' or '1Gi'", call.text(0));
}

template <int sign>
Value add(Call& call) {
  const Quantity& first = call.as<Quantity>(0);
  const auto* given = unbox_if<Quantity>(call[1]);
  const Quantity second = given != nullptr ? *given : Quantity{Big(call.integer(1)) * billion};
  return make<Quantity>(first.billionths + sign * second.billionths, first.held_whole && second.held_whole);
}

int order(Call& call) {
  const Big &first = call.as<Quantity>(0).billionths, &second = call.as<Quantity>(1).billionths;
  return (first > second) - (first < second);
}

Value sign_of(Call& call) { return call.as<Quantity>(0).billionths.sign(); }

}  // namespace

void add_quantities(Library& library) {
  using enum Type;
  library.global("quantity", {string}, string_to_quantity);
  library.global("isQuantity", {string}, [](Call& call) -> Value { return parse_quantity(call.text(0)).has_value(); });
  // Kubernetes documents the member and declares the global.
  library.member("sign", {quantity}, sign_of);
  library.global("sign", {quantity}, sign_of);
  library.member("isInteger", {quantity}, [](Call& call) -> Value { return call.as<Quantity>(0).is_integer(); });
  library.member("asInteger", {quantity}, [](Call& call) {
    return call.as<Quantity>(0).is_integer() ? call.as<Quantity>(0).to_json()
                                             : call.fail("this quantity is no integer");
  });
  library.member("asApproximateFloat", {quantity},
                 [](Call& call) -> Value { return call.as<Quantity>(0).approximate(); });
  for (const Type operand : {quantity, integer}) {
    library.member("add", {quantity, operand}, add<1>);
    library.member("sub", {quantity, operand}, add<-1>);
  }
  add_ordering<order>(library, quantity);
}

}  // namespace kw::cel
