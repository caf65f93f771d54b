#include "cli/serve/credentials.hpp"

#include <absl/strings/str_split.h>

#include <filesystem>

#include "core/cluster_name.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/log.hpp"

namespace kw::cli {

std::vector<std::string> read_tokens(const std::string& path) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string content = read_file(path);
  if (content.starts_with(byte_order_mark)) content.erase(0, byte_order_mark.size());
  std::vector<std::string> tokens;
  for (const absl::string_view line : absl::StrSplit(content, '\n', absl::SkipWhitespace())) {
    tokens.emplace_back(absl::StripAsciiWhitespace(line));
  }
  if (tokens.empty()) throw Error("{} holds no token", path);
  return tokens;
}

Credentials::Credentials(TokenFiles files) : files_(std::move(files)) { load(); }

std::vector<std::string> Credentials::cluster_files() const {
  if (files_.clusters.empty()) return {};
  std::error_code error;
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(files_.clusters, error)) {
    // A mounted Secret keeps its versions in folders such as "..data".
    if (entry.is_regular_file() && !entry.path().filename().string().starts_with('.')) paths.push_back(entry.path());
  }
  if (error) throw Error("cannot read {}: {}", files_.clusters, error.message());
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::string> Credentials::paths() const {
  std::vector<std::string> paths = cluster_files();
  paths.insert(paths.end(), {files_.ingest, files_.read, files_.admin});
  return paths;
}

void Credentials::load() {
  std::map<std::string, Access> loaded;
  const auto grant = [&](const std::string& path, const Access& added) {
    if (path.empty()) return;
    for (const std::string& token : read_tokens(path)) {
      Access& access = loaded[digest({token})];
      if (access.ingest && added.ingest && access.cluster != added.cluster) {
        throw Error("{} repeats a token from another file, which could not tie it to one cluster", path);
      }
      if (access.any() && !(access.ingest && added.ingest)) log::warning("a token in {} has another role too", path);
      access = {access.ingest || added.ingest, access.read || added.read, access.admin || added.admin,
                added.ingest ? added.cluster : access.cluster};
    }
  };
  grant(files_.ingest, {.ingest = true});
  for (const std::string& path : cluster_files()) {
    const std::string cluster = std::filesystem::path(path).filename();
    require_cluster_name(cluster);
    grant(path, {.ingest = true, .cluster = cluster});
  }
  grant(files_.read, {.read = true});
  grant(files_.admin, {.read = true, .admin = true});
  const std::scoped_lock lock(mutex_);
  by_digest_ = std::move(loaded);
}

Access Credentials::check(const api::Head& head) const {
  if (head.token.empty()) {
    return is_cluster_name(head.client_name) ? Access{.ingest = true, .cluster = head.client_name} : Access();
  }
  const std::string key = digest({head.token});
  const std::scoped_lock lock(mutex_);
  const auto found = by_digest_.find(key);
  return found == by_digest_.end() ? Access() : found->second;
}

api::Response refusal(const Access& access, std::string_view needed) {
  if (access.any()) return api::status_response(403, fmt::format("this needs the {} token", needed));
  api::Response response =
      api::status_response(401, fmt::format("send the {} token, as 'Authorization: Bearer TOKEN'", needed));
  response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

}  // namespace kw::cli
