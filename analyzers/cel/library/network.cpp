// IP addresses and CIDR ranges, as Go's netip reads and classifies them.
#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "analyzers/cel/library/library.hpp"

namespace kw::cel {
namespace {

using enum Type;

struct Address {
  static constexpr Type type = Type::ip;
  std::array<uint8_t, 16> octets{};  // IPv4 uses the first four
  bool is_v4 = false;

  bool operator==(const Address& other) const = default;
  int bits() const { return is_v4 ? 32 : 128; }
  int word(size_t index) const { return octets[2 * index] << 8 | octets[2 * index + 1]; }

  Address masked(int prefix) const {
    Address result = *this;
    for (int i = 0; i < 16; ++i) result.octets[i] &= 0xff00 >> std::clamp(prefix - 8 * i, 0, 8);
    return result;
  }

  Value to_json() const {
    char text[INET6_ADDRSTRLEN];
    const std::string_view written = inet_ntop(is_v4 ? AF_INET : AF_INET6, octets.data(), text, sizeof text);
    const bool dotted_v6 = !is_v4 && written.contains('.');  // RFC 5952 has no ::1.2.3.4
    return dotted_v6 ? Value(fmt::format("::{:x}:{:x}", word(6), word(7))) : Value(written);
  }
};

struct Range {
  static constexpr Type type = Type::cidr;
  Address address;
  int prefix = 0;

  bool operator==(const Range& other) const = default;
  bool contains(const Address& other) const { return other.masked(prefix) == address.masked(prefix); }
  Value to_json() const { return fmt::format("{}/{}", address.to_json().as_string(), prefix); }
};

// Kubernetes refuses zones and IPv4-mapped IPv6 addresses.
std::optional<Address> parse_address(std::string_view text) {
  Address address{.is_v4 = !text.contains(':')};
  if (text.contains('\0')) return std::nullopt;
  if (inet_pton(address.is_v4 ? AF_INET : AF_INET6, std::string(text).c_str(), address.octets.data()) != 1) {
    return std::nullopt;
  }
  const bool mapped = !address.is_v4 && address.masked(80) == Address() && address.word(5) == 0xffff;
  return mapped ? std::nullopt : std::optional(address);
}

std::optional<Range> parse_range(std::string_view text) {
  const size_t slash = text.rfind('/');
  if (slash == std::string_view::npos) return std::nullopt;
  const auto address = parse_address(text.substr(0, slash));
  const std::string_view digits = text.substr(slash + 1);
  int prefix = -1;
  std::from_chars(digits.begin(), digits.end(), prefix);
  if (!address || prefix < 0 || prefix > address->bits() || std::to_string(prefix) != digits) return std::nullopt;
  return Range{*address, prefix};
}

// These two take an argument that is already parsed, or a string.
std::optional<Address> address_at(Call& call, size_t index) {
  const auto address = call[index].is_string() ? parse_address(call.text(index)) : call.as<Address>(index);
  if (!address) call.fail("'{}' is not an IP address (zones and IPv4-mapped addresses are refused)", call.text(index));
  return address;
}

std::optional<Range> range_at(Call& call, size_t index) {
  const auto range = call[index].is_string() ? parse_range(call.text(index)) : call.as<Range>(index);
  if (!range) call.fail("'{}' is not a CIDR range such as '10.0.0.0/8'", call.text(index));
  return range;
}

bool is_unspecified(const Address& a) { return a == a.masked(0); }
bool is_loopback(const Address& a) {
  return a.is_v4 ? a.octets[0] == 127 : a.masked(127) == Address() && a.word(7) == 1;
}
bool is_multicast(const Address& a) { return a.is_v4 ? a.octets[0] >> 4 == 0xe : a.octets[0] == 0xff; }
bool is_link_local_unicast(const Address& a) { return a.is_v4 ? a.word(0) == 0xa9fe : (a.word(0) & 0xffc0) == 0xfe80; }

bool is_link_local_multicast(const Address& a) {
  return a.is_v4 ? a.word(0) == 0xe000 && a.octets[2] == 0 : (a.word(0) & 0xff0f) == 0xff02;
}

bool is_global_unicast(const Address& a) {
  const bool broadcast = a.is_v4 && a.word(0) == 0xffff && a.word(1) == 0xffff;
  return !broadcast && !is_unspecified(a) && !is_loopback(a) && !is_multicast(a) && !is_link_local_unicast(a);
}

template <bool (*holds)(const Address&)>
Value classify(Call& call) {
  return holds(call.as<Address>(0));
}

Value is_canonical(Call& call) {
  const auto address = address_at(call, 0);
  return address && address->to_json() == call[0];
}

Value contains_address(Call& call) {
  const auto address = address_at(call, 1);
  return address && call.as<Range>(0).contains(*address);
}

Value contains_range(Call& call) {
  const auto inner = range_at(call, 1);
  const Range& outer = call.as<Range>(0);
  return inner && inner->prefix >= outer.prefix && outer.contains(inner->address);
}

void add_addresses(Library& library) {
  library.global("ip", {string}, [](Call& call) { return box(address_at(call, 0).value_or(Address())); });
  library.global("isIP", {string}, [](Call& call) -> Value { return parse_address(call.text(0)).has_value(); });
  library.global("ip.isCanonical", {string}, is_canonical);
  library.global("string", {ip}, object_text);
  library.member("family", {ip}, [](Call& call) -> Value { return call.as<Address>(0).is_v4 ? 4 : 6; });
  library.member("isUnspecified", {ip}, classify<is_unspecified>);
  library.member("isLoopback", {ip}, classify<is_loopback>);
  library.member("isLinkLocalMulticast", {ip}, classify<is_link_local_multicast>);
  library.member("isLinkLocalUnicast", {ip}, classify<is_link_local_unicast>);
  library.member("isGlobalUnicast", {ip}, classify<is_global_unicast>);
}

}  // namespace

void add_network(Library& library) {
  add_addresses(library);
  library.global("cidr", {string}, [](Call& call) { return box(range_at(call, 0).value_or(Range())); });
  library.global("isCIDR", {string}, [](Call& call) -> Value { return parse_range(call.text(0)).has_value(); });
  library.global("string", {cidr}, object_text);
  library.member("containsIP", {cidr, ip}, contains_address);
  library.member("containsIP", {cidr, string}, contains_address);
  library.member("containsCIDR", {cidr, cidr}, contains_range);
  library.member("containsCIDR", {cidr, string}, contains_range);
  library.member("ip", {cidr}, [](Call& call) { return box(call.as<Range>(0).address); });
  library.member("prefixLength", {cidr}, [](Call& call) -> Value { return call.as<Range>(0).prefix; });
  library.member("masked", {cidr}, [](Call& call) {
    const Range& range = call.as<Range>(0);
    return make<Range>(range.address.masked(range.prefix), range.prefix);
  });
}

}  // namespace kw::cel
