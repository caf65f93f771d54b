#include "cli/version.hpp"

#include <boost/version.hpp>
#include <fmt/core.h>
#include <librdkafka/rdkafka.h>
#include <openssl/crypto.h>
#include <simdjson.h>
#include <sqlite3.h>
#include <zstd.h>

namespace kw::cli {

std::string version_text() {
  return fmt::format(
      "kubewitness {}\nsimdjson {}.{}.{} ({} kernel)\nSQLite {}\nlibrdkafka {}\nzstd {}\nBoost {}.{}\n{}", KW_VERSION,
      static_cast<int>(simdjson::SIMDJSON_VERSION_MAJOR), static_cast<int>(simdjson::SIMDJSON_VERSION_MINOR),
      static_cast<int>(simdjson::SIMDJSON_VERSION_REVISION), simdjson::get_active_implementation()->name(),
      sqlite3_libversion(), rd_kafka_version_str(), ZSTD_versionString(), BOOST_VERSION / 100000,
      BOOST_VERSION / 100 % 1000, OpenSSL_version(OPENSSL_VERSION));
}

}  // namespace kw::cli
