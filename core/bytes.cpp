#include "core/bytes.hpp"

namespace kw {

size_t find_word(std::string_view text, std::string_view word, size_t from) {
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

}  // namespace kw
