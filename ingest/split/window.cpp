#include "ingest/split/window.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <vector>

#include "ingest/limits.hpp"

namespace kw::ingest {
namespace {

constexpr size_t padding = 64;
constexpr size_t min_space = 4096;
constexpr size_t max_spare_blocks = 192;

using Memory = std::unique_ptr<char[]>;

// Fresh pages cost more than reading a file into them does, so blocks of the usual size are reused.
struct Spares {
  std::mutex mutex;
  std::vector<Memory> blocks;
};

std::shared_ptr<char> allocate(size_t capacity) {
  if (capacity != Window::block_bytes) return {new char[capacity + padding], std::default_delete<char[]>()};
  static const auto spares = std::make_shared<Spares>();
  Memory memory;
  if (const std::lock_guard lock(spares->mutex); !spares->blocks.empty()) {
    memory = std::move(spares->blocks.back());
    spares->blocks.pop_back();
  }
  if (!memory) memory = std::make_unique_for_overwrite<char[]>(capacity + padding);
  return {memory.release(), [kept = spares](char* block) {
            Memory returned(block);
            const std::lock_guard lock(kept->mutex);
            if (kept->blocks.size() < max_spare_blocks) kept->blocks.push_back(std::move(returned));
          }};
}

}  // namespace

std::span<char> Window::space() {
  if (capacity_ - end_ < min_space) {
    const std::string_view kept = text();
    capacity_ = std::max(block_bytes, kept.size() + std::min(kept.size(), max_event_bytes / 2));
    auto block = allocate(capacity_);
    kept.copy(block.get(), kept.size());
    block_ = std::move(block);
    begin_ = 0;
    end_ = kept.size();
  }
  return {block_.get() + end_, std::min(capacity_ - end_, block_bytes)};
}

void Window::erase(size_t at, size_t count) {
  char* const gap = block_.get() + begin_ + at;
  std::memmove(gap, gap + count, text().size() - at - count);
  end_ -= count;
}

}  // namespace kw::ingest
