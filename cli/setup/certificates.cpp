#include "cli/setup/certificates.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>

#include "core/error.hpp"

namespace kw::cli {
namespace {

struct Free {
  void operator()(BIO* bio) const { BIO_free(bio); }
  void operator()(BIGNUM* number) const { BN_free(number); }
  void operator()(EVP_PKEY* key) const { EVP_PKEY_free(key); }
  void operator()(X509* certificate) const { X509_free(certificate); }
  void operator()(X509_EXTENSION* extension) const { X509_EXTENSION_free(extension); }
  void operator()(ASN1_OCTET_STRING* text) const { ASN1_OCTET_STRING_free(text); }
};

template <class Type>
using Owned = std::unique_ptr<Type, Free>;
using Extensions = std::vector<std::pair<int, std::string>>;

constexpr long allowed_clock_skew_seconds = 3600;

void require(bool succeeded) {
  if (succeeded) return;
  const char* reason = ERR_reason_error_string(ERR_get_error());
  throw Error("cannot make or read a certificate: {}", reason != nullptr ? reason : "unknown cause");
}

template <class Type>
Owned<Type> own(Type* made) {
  require(made != nullptr);
  return Owned<Type>(made);
}

Owned<BIO> reader(const std::string& text) { return own(BIO_new_mem_buf(text.data(), static_cast<int>(text.size()))); }

Owned<X509> parse_certificate(const std::string& text) {
  return own(PEM_read_bio_X509(reader(text).get(), nullptr, nullptr, nullptr));
}

KeyPair to_pem(const X509* certificate, const EVP_PKEY* key) {
  const Owned<BIO> out = own(BIO_new(BIO_s_mem()));
  const auto take = [&](int written) {
    require(written == 1);
    std::string text(BIO_ctrl_pending(out.get()), '\0');
    BIO_read(out.get(), text.data(), static_cast<int>(text.size()));
    return text;
  };
  return {take(PEM_write_bio_X509(out.get(), certificate)),
          take(PEM_write_bio_PrivateKey(out.get(), key, nullptr, nullptr, 0, nullptr, nullptr))};
}

// A null `authority` makes it sign itself.
KeyPair issue(const KeyPair* authority, const std::string& name, int days, Extensions extensions) {
  const Owned<EVP_PKEY> key = own(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  const Owned<X509> owned = own(X509_new());
  X509* certificate = owned.get();
  Owned<X509> authority_certificate;
  Owned<EVP_PKEY> authority_key;
  if (authority != nullptr) {
    authority_certificate = parse_certificate(authority->certificate);
    authority_key = own(PEM_read_bio_PrivateKey(reader(authority->key).get(), nullptr, nullptr, nullptr));
    require(X509_check_private_key(authority_certificate.get(), authority_key.get()) == 1);
  }
  X509* issuer = authority != nullptr ? authority_certificate.get() : certificate;

  const Owned<BIGNUM> serial = own(BN_new());
  require(BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1 &&
          BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate)) != nullptr &&
          X509_set_version(certificate, X509_VERSION_3) == 1 && X509_set_pubkey(certificate, key.get()) == 1 &&
          X509_gmtime_adj(X509_getm_notBefore(certificate), -allowed_clock_skew_seconds) != nullptr &&
          X509_time_adj_ex(X509_getm_notAfter(certificate), days, 0, nullptr) != nullptr &&
          X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate), NID_commonName, MBSTRING_UTF8,
                                     reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0) == 1 &&
          X509_set_issuer_name(certificate, X509_get_subject_name(issuer)) == 1);

  X509V3_CTX context = {};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  extensions.insert(extensions.end(), {{NID_subject_key_identifier, "hash"}, {NID_authority_key_identifier, "keyid"}});
  for (const auto& [id, value] : extensions) {
    require(X509_add_ext(certificate, own(X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str())).get(), -1) == 1);
  }
  require(X509_sign(certificate, authority != nullptr ? authority_key.get() : key.get(), EVP_sha256()) > 0);
  return to_pem(certificate, key.get());
}

Extensions leaf_extensions(const std::string& purpose) {
  return {{NID_basic_constraints, "critical,CA:FALSE"},
          {NID_key_usage, "critical,digitalSignature"},
          {NID_ext_key_usage, purpose}};
}

}  // namespace

KeyPair make_authority(int days) {
  return issue(
      nullptr, "kubewitness authority", days,
      {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"}, {NID_key_usage, "critical,keyCertSign,cRLSign"}});
}

KeyPair make_server_certificate(const KeyPair& authority, const std::vector<std::string>& hosts, int days) {
  std::string names;
  for (const std::string& host : hosts) {
    const bool is_address = Owned<ASN1_OCTET_STRING>(a2i_IPADDRESS(host.c_str())) != nullptr;
    names += fmt::format("{}{}:{}", names.empty() ? "" : ",", is_address ? "IP" : "DNS", host);
  }
  Extensions extensions = leaf_extensions("serverAuth");
  extensions.emplace_back(NID_subject_alt_name, names);
  return issue(&authority, "kubewitness server", days, std::move(extensions));
}

KeyPair make_client_certificate(const KeyPair& authority, const std::string& name, int days) {
  return issue(&authority, name, days, leaf_extensions("clientAuth"));
}

Time expiry_of(const std::string& certificate) {
  tm moment = {};
  require(ASN1_TIME_to_tm(X509_get0_notAfter(parse_certificate(certificate).get()), &moment) == 1);
  return timegm(&moment) * one_second;
}

}  // namespace kw::cli
