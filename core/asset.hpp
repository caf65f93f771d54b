#pragma once

#include <string_view>
#include <vector>

namespace kw {

// A file that `kw_embed` (cmake/targets.cmake) built into the binary.
struct Asset {
  std::string_view name;
  std::string_view content;
};

}  // namespace kw
