#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "api/http_server.hpp"

namespace kw::cli {

// What a request's credential allows. All false: it has none that we know.
struct Access {
  bool ingest = false;
  bool read = false;
  bool admin = false;
  std::string cluster;  // if set, it may send events for this cluster only

  bool any() const { return ingest || read || admin; }
};

// Each file holds tokens, one a line, so that a new one can overlap with the old. An empty path grants nothing.
struct TokenFiles {
  std::string ingest;
  std::string read;
  std::string admin;
  std::string clusters;  // a folder of files named after clusters
};

// The tokens in a file. Throws Error if there are none.
std::vector<std::string> read_tokens(const std::string& path);

// Thread-safe.
class Credentials {
 public:
  explicit Credentials(TokenFiles files);

  // Throws Error, which leaves the previous tokens in force.
  void load();
  const TokenFiles& files() const { return files_; }
  std::vector<std::string> paths() const;

  // A token counts before a client certificate.
  Access check(const api::Head& head) const;

 private:
  std::vector<std::string> cluster_files() const;

  const TokenFiles files_;
  mutable std::mutex mutex_;
  std::map<std::string, Access> by_digest_;  // comparing digests takes no time that depends on the secret
};

// 401 if `access` is none at all; otherwise 403. `needed` is "ingest", "read" or "admin".
api::Response refusal(const Access& access, std::string_view needed);

}  // namespace kw::cli
