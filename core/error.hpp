#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace kw {

// A failure whose message is one line for the user: the cause and, where there is one, the fix.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace kw
