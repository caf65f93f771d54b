#include "core/hash.hpp"

#define XXH_INLINE_ALL
#include <absl/strings/escaping.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <xxhash.h>

#include <bit>
#include <memory>

#include "core/error.hpp"

namespace kw {

static_assert(std::endian::native == std::endian::little, "digests and blocks store integers as they are in memory");

uint64_t quick_hash(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::string digest(std::initializer_list<std::string_view> parts) {
  // Looking the algorithm up takes longer than a short digest does.
  static const EVP_MD* const sha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (EVP_DigestInit_ex(context.get(), sha256, nullptr) != 1) throw Error("OpenSSL does not offer SHA-256");
  for (const std::string_view part : parts) {
    const uint64_t length = part.size();
    EVP_DigestUpdate(context.get(), &length, sizeof length);
    EVP_DigestUpdate(context.get(), part.data(), part.size());
  }
  std::string result(32, '\0');
  EVP_DigestFinal_ex(context.get(), reinterpret_cast<unsigned char*>(result.data()), nullptr);
  return result;
}

std::string to_hex(std::string_view bytes) { return absl::BytesToHexString({bytes.data(), bytes.size()}); }

std::string random_bytes(size_t count) {
  std::string bytes(count, '\0');
  if (RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(count)) != 1) {
    throw Error("the system's random generator failed");
  }
  return bytes;
}

}  // namespace kw
