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

// As text.find(word, from), but as fast when the word's first letter is common.
inline size_t find_word(std::string_view text, std::string_view word, size_t from = 0) {
  constexpr size_t stride = 4 * sizeof(Bytes);
  const size_t last = word.size() - 1;
  const signed char first_letter = word.front(), last_letter = word.back();
  const auto candidates = [&](size_t at) {
    return (load_bytes(&text[at]) == first_letter) & (load_bytes(&text[at + last]) == last_letter);
  };
  for (; from + last + stride <= text.size(); from += stride) {
    const Bytes a = candidates(from), b = candidates(from + 16), c = candidates(from + 32), d = candidates(from + 48);
    if (to_bits(a | b | c | d) == 0) continue;
    for (uint64_t bits = to_bits(a) | to_bits(b) << 16 | to_bits(c) << 32 | to_bits(d) << 48; bits != 0;
         bits &= bits - 1) {
      const size_t at = from + std::countr_zero(bits);
      if (std::memcmp(&text[at], word.data(), word.size()) == 0) return at;
    }
  }
  return text.find(word, from);
}

inline bool contains(std::string_view text, std::string_view word) {
  return find_word(text, word) != std::string_view::npos;
}

}  // namespace kw
