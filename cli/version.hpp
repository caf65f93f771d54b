#pragma once

#include <string>

namespace kw::cli {

// The product's version, its libraries' versions and the SIMD kernel in use.
std::string version_text();

}  // namespace kw::cli
