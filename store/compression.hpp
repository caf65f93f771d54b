#pragma once

#include <string>
#include <string_view>

// Single zstd frames. Thread-safe.
namespace kw::store {

// The frame lasts until this thread's next call.
std::string_view compress(std::string_view bytes);

// Throws DamagedBlock.
std::string decompress(std::string_view frame);

}  // namespace kw::store
