#pragma once

#include <string>
#include <vector>

#include "core/time.hpp"

// X.509 certificates and P-256 keys, as PEM text. Every function throws Error.
namespace kw::cli {

struct KeyPair {
  std::string certificate;
  std::string key;
};

KeyPair make_authority(int days);
// `hosts` are DNS names and IP addresses.
KeyPair make_server_certificate(const KeyPair& authority, const std::vector<std::string>& hosts, int days);
KeyPair make_client_certificate(const KeyPair& authority, const std::string& name, int days);

// Of the first certificate in the text.
Time expiry_of(const std::string& certificate);

}  // namespace kw::cli
