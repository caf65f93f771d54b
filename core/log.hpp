#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string_view>

// Diagnostics on stderr. Thread-safe. Control characters are escaped, and a format that repeats is rate-limited.
namespace kw::log {

enum class Level : uint8_t { info, warning, error };
enum class Style : uint8_t {
  plain,  // for one-shot commands: no timestamp
  text,
  json,
};

void set_style(Style style);
void write(Level level, fmt::string_view format, fmt::format_args args);

template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::info, format, fmt::make_format_args(args...));
}

template <class... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::warning, format, fmt::make_format_args(args...));
}

template <class... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::error, format, fmt::make_format_args(args...));
}

}  // namespace kw::log
