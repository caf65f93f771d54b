#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace kw {

// XXH3: fast and stable across machines, for indexes and filters. Callers can forge collisions.
uint64_t quick_hash(std::string_view bytes, uint64_t seed = 0);

// SHA-256 of the parts, each preceded by its length as 8 little-endian bytes. Returns 32 raw bytes.
std::string digest(std::initializer_list<std::string_view> parts);

std::string to_hex(std::string_view bytes);

// From the system's secure generator.
std::string random_bytes(size_t count);

}  // namespace kw
