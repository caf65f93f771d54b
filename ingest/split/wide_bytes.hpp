#pragma once

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "core/bytes.hpp"

// Searches 64 bytes at a time, with the widest instructions that the processor turns out to have.
namespace kw::ingest {

constexpr size_t wide_bytes = 64;

// `either` gives a bit for each of the 64 bytes that is `a` or `b`.
struct PortableSearch {
  static uint64_t either(const char* from, char a, char b) {
    uint64_t bits = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < wide_bytes; at += sizeof(Bytes)) {
      const Bytes bytes = load_bytes(from + at);
      bits |= to_bits((bytes == static_cast<signed char>(a)) | (bytes == static_cast<signed char>(b))) << at;
    }
    return bits;
  }
};

#ifdef __x86_64__
struct Avx2Search {
  [[gnu::target("avx2")]] static uint64_t either(const char* from, char a, char b) {
    uint64_t bits = 0;
#pragma GCC unroll 2
    for (size_t at = 0; at < wide_bytes; at += sizeof(__m256i)) {
      const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from + at));
      const __m256i equal =
          _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(a)) | _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(b));
      bits |= uint64_t{static_cast<uint32_t>(_mm256_movemask_epi8(equal))} << at;
    }
    return bits;
  }

  template <class Work>
  [[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] static auto run(Work work) {
    return work(Avx2Search());
  }
};
#endif

// Returns `work(search)`, compiled for the best search that this processor can run.
template <class Work>
auto with_best_search(Work work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return Avx2Search::run(work);
#endif
  return work(PortableSearch());
}

}  // namespace kw::ingest
