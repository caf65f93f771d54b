#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.hpp"

namespace kw::ingest {

// How far a log has been read. The last bytes read identify the log, whatever its name or inode has become.
struct Place {
  static constexpr size_t fingerprint_bytes = 1024;

  uint64_t offset = 0;
  uint64_t pending = 0;  // bytes before `offset` that are in no record yet
  uint64_t line = 1;     // where those start
  std::string fingerprint;
  Time modified = 0;  // the file's time before it was read

  std::string to_text() const;
  static Place from_text(std::string_view text);
};

// Of the last `Place::fingerprint_bytes` of `bytes`.
std::string fingerprint_of(std::string_view bytes);

struct RotatedFile {
  Time modified = 0;
  std::string path;
  uint64_t size = 0;

  auto operator<=>(const RotatedFile&) const = default;
};

// The copies of `log` written to since `since`, the oldest first: audit.log.1, audit-2027-01-02T14-38-30.log.gz.
std::vector<RotatedFile> rotated_files(const std::filesystem::path& log, Time since);

Time modified_time(const struct stat& status);

}  // namespace kw::ingest
