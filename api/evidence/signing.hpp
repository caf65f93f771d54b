#pragma once

#include <memory>
#include <string>
#include <string_view>

// Ed25519 with keys in PEM, so that `openssl pkeyutl` checks the same signatures. Functions throw Error.
namespace kw::api {

class SigningKey {
 public:
  explicit SigningKey(const std::string& path);
  // The database's own: `<db>.signing-key`, made at first use, with its public half in `<db>.signing-key.pub`.
  static SigningKey of_database(const std::string& db);

  std::string public_key() const;
  std::string sign(std::string_view message) const;  // 64 raw bytes

 private:
  std::string pem_;
};

bool is_signed_by(std::string_view public_key, std::string_view message, std::string_view signature);

// "SHA256:" and the hash of the key in DER. `source` names the key in an error.
std::string fingerprint(std::string_view public_key, std::string_view source);

// In hex, as sha256sum prints it.
std::string sha256_of_file(const std::string& path);

}  // namespace kw::api
