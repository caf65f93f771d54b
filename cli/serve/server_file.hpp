#pragma once

#include <optional>
#include <string>

#include "api/http_client.hpp"
#include "core/value.hpp"

// `<db>.server`: how commands on this machine find the `serve` that holds a database.
namespace kw::cli {

// Written and locked for as long as it lives, so a file that a killed process left behind misleads nobody.
class ServerFile {
 public:
  // `certificate_file` is "" for plain HTTP. Throws Error.
  ServerFile(const std::string& db, const std::string& url, const std::string& certificate_file,
             const std::string& admin_token_file);
  ServerFile(const ServerFile&) = delete;
  ~ServerFile();

 private:
  std::string path_;
  int descriptor_;
};

// The `serve` that holds `db`, with its admin token; empty if none is running.
std::optional<api::Endpoint> running_serve(const std::string& db);

// For commands that write. If a `serve` holds `db`, has it do `request` and returns its JSON answer, or throws Error
// with its message. Otherwise returns nothing, and the command opens the database itself.
std::optional<Value> through_serve(const std::string& db, const api::Request& request);

}  // namespace kw::cli
