#pragma once

#include <algorithm>
#include <string_view>

#include "core/error.hpp"

namespace kw {

// A name that is safe in a URL's path, a file name, a certificate and a metric's label.
inline bool is_cluster_name(std::string_view name) {
  const auto is_alphanumeric = [](char c) {
    return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  };
  const auto is_allowed = [&](char c) { return is_alphanumeric(c) || c == '-' || c == '_' || c == '.'; };
  return !name.empty() && name.size() <= 64 && is_alphanumeric(name[0]) && std::ranges::all_of(name, is_allowed);
}

inline void require_cluster_name(std::string_view name) {
  if (is_cluster_name(name)) return;
  throw Error("'{}' is not a cluster name: use up to 64 letters, digits, '-', '_' and '.'", name.substr(0, 65));
}

}  // namespace kw
