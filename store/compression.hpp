#pragma once

#include <string>
#include <string_view>

// Single zstd frames. Thread-safe.
namespace kw::store {

// The frame lasts until this thread's next call.
std::string_view compress(std::string_view bytes);

// Both throw DamagedBlock.
size_t content_size(std::string_view frame);
std::string decompress(std::string_view frame);

}  // namespace kw::store
