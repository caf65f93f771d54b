#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kw {

// What a kind's resource may be called, the likeliest first. Only the apiserver knows for sure.
std::vector<std::string> resource_names(std::string_view kind);

}  // namespace kw
