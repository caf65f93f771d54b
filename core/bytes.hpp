#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

// Sixteen bytes at a time, in the vector types that GCC and Clang offer on every processor.
namespace kw {

using Bytes = signed char __attribute__((vector_size(16)));

inline Bytes load_bytes(const char* from) {
  Bytes bytes;
  std::memcpy(&bytes, from, sizeof bytes);
  return bytes;
}

// One bit for each byte of a comparison's result.
inline uint64_t to_bits(Bytes matches) {
#ifdef __SSE2__
  return static_cast<unsigned>(_mm_movemask_epi8(std::bit_cast<__m128i>(matches)));
#else
  uint64_t halves[2];
  std::memcpy(halves, &matches, sizeof halves);
  const auto gather = [](uint64_t half) { return (half & 0x8040201008040201) * 0x0101010101010101 >> 56; };
  return gather(halves[0]) | gather(halves[1]) << 8;
#endif
}

// As text.find(word, from), but as fast when the word's first letter is common. `word` is not empty.
size_t find_word(std::string_view text, std::string_view word, size_t from = 0);

inline bool contains(std::string_view text, std::string_view word) {
  return find_word(text, word) != std::string_view::npos;
}

}  // namespace kw
