#pragma once

#include <memory>
#include <span>
#include <string_view>

namespace kw::ingest {

// The bytes that have arrived and are not yet consumed, in one piece and followed by simdjson's padding.
// Consumed bytes stay where they are for as long as someone holds their `block`.
class Window {
 public:
  // Small enough to be split while it is still in the processor's cache.
  static constexpr size_t block_bytes = size_t{256} << 10;

  // Where to write the next bytes: never empty, and at most `block_bytes`.
  std::span<char> space();
  void commit(size_t count) { end_ += count; }

  std::string_view text() const { return {block_.get() + begin_, end_ - begin_}; }
  void consume(size_t count) { begin_ += count; }
  // Removes bytes from the middle of `text`.
  void erase(size_t at, size_t count);

  const std::shared_ptr<char>& block() const { return block_; }
  // Writes no more to this block, so that another thread may read it, padding included.
  void seal() { capacity_ = end_; }

 private:
  std::shared_ptr<char> block_;
  size_t capacity_ = 0;
  size_t begin_ = 0;
  size_t end_ = 0;
};

}  // namespace kw::ingest
