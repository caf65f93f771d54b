#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/error.hpp"

namespace kw::ingest {

// The input cannot be read past this point.
class InputError : public Error {
  using Error::Error;
};

class Source {
 public:
  virtual ~Source() = default;

  // Returns how much it wrote: 0 if nothing is there now, or ever if `ended`. Throws InputError.
  virtual size_t read(std::span<char> out) = 0;
  virtual bool ended() const = 0;
};

// Bytes that its owner hands over as they arrive.
class MemorySource final : public Source {
 public:
  size_t read(std::span<char> out) override {
    const size_t count = bytes.copy(out.data(), out.size());
    bytes.remove_prefix(count);
    return count;
  }
  bool ended() const override { return is_last && bytes.empty(); }

  std::string_view bytes;
  bool is_last = false;
};

// The input is a kind of file that is not read, which `what` names as `Skipped` does.
class UnsupportedFormat : public InputError {
  using InputError::InputError;
};

// What `raw` holds as UTF-8 JSON or text: it sees through gzip, zstd, UTF-16, YAML and CSV, by content.
// Input that needs no conversion is read straight into the caller's memory. `raw` must outlive the result.
std::unique_ptr<Source> plain_text(Source& raw);

}  // namespace kw::ingest
