#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/error.hpp"

// LEB128 integers, zigzag-coded where signed.
namespace kw::store {

class DamagedBlock : public Error {
 public:
  DamagedBlock() : Error("an archive block is damaged; run `kubewitness verify`") {}
};

template <class Buffer>
void put_varint(Buffer& out, uint64_t number) {
  for (; number >= 0x80; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

template <class Buffer>
void put_signed(Buffer& out, int64_t number) {
  put_varint(out, static_cast<uint64_t>(number) << 1 ^ static_cast<uint64_t>(number >> 63));
}

// Each `take` removes what it read from the front of `in`.
inline std::string_view take_bytes(std::string_view& in, uint64_t count) {
  if (count > in.size()) throw DamagedBlock();
  const std::string_view bytes = in.substr(0, count);
  in.remove_prefix(count);
  return bytes;
}

inline uint64_t take_varint(std::string_view& in) {
  uint64_t number = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(take_bytes(in, 1)[0]);
    number |= static_cast<uint64_t>(byte & 0x7f) << shift;
    if (byte < 0x80) return number;
  }
  throw DamagedBlock();
}

inline int64_t take_signed(std::string_view& in) {
  const uint64_t number = take_varint(in);
  return static_cast<int64_t>(number >> 1 ^ (0 - (number & 1)));
}

}  // namespace kw::store
