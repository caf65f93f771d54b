#include "api/evidence/signing.hpp"

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/sha.h>

#include <array>
#include <filesystem>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/log.hpp"

namespace kw::api {
namespace {

using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using Stream = std::unique_ptr<BIO, decltype(&BIO_free)>;
using Context = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;

const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

// Null unless `pem` holds an Ed25519 key.
Key parse_key(std::string_view pem, decltype(&PEM_read_bio_PUBKEY) read) {
  const Stream in(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  const auto no_passphrase = [](char*, int, int, void*) { return -1; };
  Key key(read(in.get(), nullptr, no_passphrase, nullptr), EVP_PKEY_free);
  if (key && EVP_PKEY_get_id(key.get()) != EVP_PKEY_ED25519) key.reset();
  return key;
}

template <class Write>
std::string written_by(Write write) {
  const Stream out(BIO_new(BIO_s_mem()), BIO_free);
  if (write(out.get()) != 1) throw Error("OpenSSL cannot make or encode an Ed25519 key");
  std::string text(BIO_ctrl_pending(out.get()), '\0');
  BIO_read(out.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

std::string hex_of(const std::array<unsigned char, SHA256_DIGEST_LENGTH>& hash) {
  return to_hex({reinterpret_cast<const char*>(hash.data()), hash.size()});
}

}  // namespace

SigningKey::SigningKey(const std::string& path) : pem_(read_file(path)) {
  if (parse_key(pem_, PEM_read_bio_PrivateKey)) return;
  throw Error("{} is not an unencrypted Ed25519 private key; make one with `openssl genpkey -algorithm ed25519`", path);
}

SigningKey SigningKey::of_database(const std::string& db) {
  const std::string path = db + ".signing-key";
  if (std::filesystem::exists(path)) return SigningKey(path);
  const Key key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"), EVP_PKEY_free);
  write_private_file(path, written_by([&](BIO* out) {
                       return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
                     }));
  SigningKey made(path);
  write_private_file(path + ".pub", made.public_key());
  log::info("Made the signing key {0}. Give {0}.pub to whoever will verify.", path);
  return made;
}

std::string SigningKey::public_key() const {
  return written_by(
      [&](BIO* out) { return PEM_write_bio_PUBKEY(out, parse_key(pem_, PEM_read_bio_PrivateKey).get()); });
}

std::string SigningKey::sign(std::string_view message) const {
  const Key key = parse_key(pem_, PEM_read_bio_PrivateKey);
  const Context context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::string signature(EVP_PKEY_get_size(key.get()), '\0');
  size_t size = signature.size();
  if (EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key.get()) != 1 ||
      EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size, bytes_of(message),
                     message.size()) != 1) {
    throw Error("OpenSSL cannot sign with Ed25519");
  }
  return signature;
}

bool is_signed_by(std::string_view public_key, std::string_view message, std::string_view signature) {
  const Key key = parse_key(public_key, PEM_read_bio_PUBKEY);
  const Context context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  return key && EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, key.get()) == 1 &&
         EVP_DigestVerify(context.get(), bytes_of(signature), signature.size(), bytes_of(message), message.size()) == 1;
}

std::string fingerprint(std::string_view public_key, std::string_view source) {
  const Key key = parse_key(public_key, PEM_read_bio_PUBKEY);
  if (!key) throw Error("{} is not an Ed25519 public key in PEM", source);
  const std::string der = written_by([&](BIO* out) { return i2d_PUBKEY_bio(out, key.get()); });
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  SHA256(bytes_of(der), der.size(), hash.data());
  return "SHA256:" + hex_of(hash);
}

std::string sha256_of_file(const std::string& path) {
  const Stream file(BIO_new_file(path.c_str(), "rb"), BIO_free);
  const Context context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  EVP_DigestInit(context.get(), EVP_sha256());
  std::array<char, 1 << 16> buffer{};
  int count = -1;
  while (file && (count = BIO_read(file.get(), buffer.data(), buffer.size())) > 0) {
    EVP_DigestUpdate(context.get(), buffer.data(), count);
  }
  if (count < 0) throw Error("cannot read {}: {}", path, std::generic_category().message(errno));
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  EVP_DigestFinal(context.get(), hash.data(), nullptr);
  return hex_of(hash);
}

}  // namespace kw::api
