#pragma once

#include <algorithm>
#include <memory>
#include <string_view>

namespace kw::store {

// Bytes that are appended to. Unlike std::string it appends inline, and never writes to memory that it does not need.
class ByteBuffer {
 public:
  std::string_view view() const { return {bytes_.get(), size_}; }
  size_t size() const { return size_; }

  void operator+=(char byte) { *extend(1) = byte; }
  void operator+=(std::string_view bytes) { bytes.copy(extend(bytes.size()), bytes.size()); }

  // Returns where the new bytes go.
  char* extend(size_t count) {
    if (count > capacity_ - size_) grow(size_ + count);
    size_ += count;
    return bytes_.get() + size_ - count;
  }

  // Keeps the memory, unless something unusually large has grown it.
  void clear() {
    size_ = 0;
    if (capacity_ > max_kept_bytes) *this = {};
  }

 private:
  static constexpr size_t max_kept_bytes = 16 << 20;

  [[gnu::noinline]] void grow(size_t needed) {
    capacity_ = std::max(needed, 2 * capacity_);
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
    view().copy(larger.get(), size_);
    bytes_ = std::move(larger);
  }

  std::unique_ptr<char[]> bytes_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace kw::store
