#include "cli/serve/server_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>

#include "cli/serve/credentials.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/json.hpp"

namespace kw::cli {
namespace {

std::string path_for(const std::string& db) { return db + ".server"; }

std::string absolute(const std::string& path) { return path.empty() ? "" : std::filesystem::absolute(path).string(); }

bool is_locked(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool locked = flock(descriptor, LOCK_SH | LOCK_NB) != 0;
  close(descriptor);
  return locked;
}

}  // namespace

ServerFile::ServerFile(const std::string& db, const std::string& url, const std::string& certificate_file,
                       const std::string& admin_token_file)
    : path_(path_for(db)) {
  const Value record = Value::map(
      {{"url", url}, {"certificateFile", absolute(certificate_file)}, {"adminTokenFile", absolute(admin_token_file)}});
  write_private_file(path_, to_json(record) + '\n');
  descriptor_ = open(path_.c_str(), O_RDWR | O_CLOEXEC);
  if (flock(descriptor_, LOCK_EX) != 0)
    throw Error("cannot lock {}: {}", path_, std::generic_category().message(errno));
}

ServerFile::~ServerFile() {
  unlink(path_.c_str());
  close(descriptor_);
}

std::optional<api::Endpoint> running_serve(const std::string& db) {
  if (!is_locked(path_for(db))) return {};
  const Value record = parse_json(read_file(path_for(db)));
  // Its certificate names the address that clusters use, which need not be the one in the file.
  return api::Endpoint{.url = std::string(record["url"].as_string()),
                       .token = read_tokens(std::string(record["adminTokenFile"].as_string())).front(),
                       .pinned_certificate = std::string(record["certificateFile"].as_string())};
}

std::optional<Value> through_serve(const std::string& db, const api::Request& request) {
  std::optional<api::Endpoint> endpoint = running_serve(db);
  if (!endpoint) return {};
  endpoint->timeout = one_day;  // reanalysing a large database takes long
  const api::Response response = api::send(*endpoint, request);
  api::require_success(response);
  return parse_json(response.body);
}

}  // namespace kw::cli
