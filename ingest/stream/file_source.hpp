#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ingest/stream/source.hpp"

namespace kw::ingest {

// A file, a pipe, or standard input for "-". A read waits a quarter of a second at most.
class FileSource final : public Source {
 public:
  explicit FileSource(const std::string& path);  // throws Error
  ~FileSource() override;
  FileSource(const FileSource&) = delete;

  size_t read(std::span<char> out) override;
  bool ended() const override { return ended_; }

  int descriptor() const { return descriptor_; }
  uint64_t bytes_read() const { return bytes_read_; }

 private:
  std::string path_;
  int descriptor_;
  bool is_regular_ = false;
  bool ended_ = false;
  uint64_t bytes_read_ = 0;
};

struct InputFile {
  std::string path;
  std::optional<uint64_t> size;  // unknown for a pipe
};

// The file at `path`, or every file below that folder, the oldest first. Throws Error if one cannot be read.
std::vector<InputFile> list_files(const std::string& path);

// "-" is "standard input".
std::string display_name(const std::string& path);

}  // namespace kw::ingest
