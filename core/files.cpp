#include "core/files.hpp"

#include <absl/strings/ascii.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <memory>

#include "core/error.hpp"
#include "core/hash.hpp"

namespace kw {
namespace {

struct Close {
  void operator()(FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<FILE, Close>;

[[noreturn]] void fail(std::string_view action, const std::string& path) {
  throw Error("cannot {} {}: {}", action, path, std::generic_category().message(errno));
}

// Writes a synced, owner-only file beside `path`, and has `publish` (rename or link) give it its name.
void write_through(const std::string& path, std::string_view content, int (*publish)(const char*, const char*)) {
  std::string draft = path + ".XXXXXX";
  const File file(fdopen(mkstemp(draft.data()), "w"));
  if (!file) fail("write", path);
  const bool written = std::fwrite(content.data(), 1, content.size(), file.get()) == content.size() &&
                       std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0 &&
                       (publish(draft.c_str(), path.c_str()) == 0 || errno == EEXIST);
  const int cause = errno;
  unlink(draft.c_str());
  errno = cause;
  if (!written) fail("write", path);
  const File folder(std::fopen(std::filesystem::absolute(path).parent_path().c_str(), "r"));
  if (folder) fsync(fileno(folder.get()));
}

}  // namespace

std::string read_file(const std::string& path) {
  const File file(path == "-" ? fdopen(dup(STDIN_FILENO), "r") : std::fopen(path.c_str(), "r"));
  if (!file) fail("read", path);
  std::string content;
  char buffer[1 << 16];
  while (const size_t count = std::fread(buffer, 1, sizeof buffer, file.get())) content.append(buffer, count);
  if (std::ferror(file.get()) != 0) fail("read", path);
  return content;
}

void write_private_file(const std::string& path, std::string_view content) { write_through(path, content, rename); }

std::string read_secret(const std::string& path) {
  std::string secret = read_file(path);
  absl::StripAsciiWhitespace(&secret);
  if (secret.empty()) throw Error("{} is empty", path);
  return secret;
}

std::string read_or_create_secret(const std::string& path) {
  // A link never replaces, so two processes that race agree on one secret.
  if (access(path.c_str(), F_OK) != 0) write_through(path, to_hex(random_bytes(32)) + '\n', link);
  return read_secret(path);
}

}  // namespace kw
