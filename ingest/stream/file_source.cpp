#include "ingest/stream/file_source.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace kw::ingest {
namespace {

namespace fs = std::filesystem;

constexpr int pipe_wait_ms = 250;

[[noreturn]] void fail(const std::string& path, int cause = errno) {
  throw InputError("cannot read {}: {}", display_name(path), std::generic_category().message(cause));
}

InputFile check_file(const std::string& path) {
  struct stat status{};
  if (path == "-" ? fstat(STDIN_FILENO, &status) != 0
                  : access(path.c_str(), R_OK) != 0 || stat(path.c_str(), &status) != 0) {
    fail(path);
  }
  return {path, S_ISREG(status.st_mode) ? std::optional<uint64_t>(status.st_size) : std::nullopt};
}

}  // namespace

FileSource::FileSource(const std::string& path)
    : path_(path), descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) fail(path);
  struct stat status{};
  is_regular_ = fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode);
}

FileSource::~FileSource() { close(descriptor_); }

size_t FileSource::read(std::span<char> out) {
  if (pollfd wanted{descriptor_, POLLIN, 0}; !is_regular_ && poll(&wanted, 1, pipe_wait_ms) <= 0) return 0;
  const ssize_t count = ::read(descriptor_, out.data(), out.size());
  if (count < 0 && (errno == EINTR || errno == EAGAIN)) return 0;
  if (count < 0) fail(path_);
  ended_ = count == 0;
  bytes_read_ += count;
  return count;
}

std::vector<InputFile> list_files(const std::string& path) {
  if (std::error_code ignored; path == "-" || !fs::is_directory(path, ignored)) return {check_file(path)};
  std::vector<std::pair<fs::file_time_type, std::string>> found;
  try {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
      if (entry.is_regular_file()) found.emplace_back(entry.last_write_time(), entry.path());
    }
  } catch (const fs::filesystem_error& error) {
    fail(error.path1().empty() ? path : error.path1().string(), error.code().value());
  }
  std::ranges::sort(found);
  std::vector<InputFile> files;
  files.reserve(found.size());
  for (const auto& [time, file] : found) files.push_back(check_file(file));
  return files;
}

std::string display_name(const std::string& path) { return path == "-" ? "standard input" : path; }

}  // namespace kw::ingest
