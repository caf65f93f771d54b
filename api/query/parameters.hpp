#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/http.hpp"
#include "core/error.hpp"

namespace kw::api {

// A failure with the HTTP status that stands for it. Any other exception is a 500.
class StatusError : public Error {
 public:
  template <class... Args>
  StatusError(int code, fmt::format_string<Args...> format, Args&&... args)
      : Error(format, std::forward<Args>(args)...), status(code) {}

  int status;
};

constexpr int bad_request = 400;
constexpr int not_found = 404;

// A query's parameters, from a URL or from a command line. A bad value throws StatusError naming its parameter.
class Parameters {
 public:
  explicit Parameters(Pairs pairs) : pairs_(std::move(pairs)) {}

  // Throws for any other name, with the nearest spelling.
  void require_known(const std::vector<std::string_view>& names) const;

  bool has(std::string_view name) const { return !all(name).empty(); }
  std::vector<std::string> all(std::string_view name) const;
  // The same, split at commas.
  std::vector<std::string> choices(std::string_view name) const;
  // The last value, or "".
  std::string text(std::string_view name) const;
  bool flag(std::string_view name) const;
  // A whole number from 0 up.
  std::optional<int64_t> number(std::string_view name) const;

  // `parse(value)`, which may throw Error.
  template <class Parse>
  static auto parsed(std::string_view name, const std::string& value, Parse parse) {
    try {
      return parse(value);
    } catch (const Error& error) {
      throw StatusError(bad_request, "{}: {}", name, error.what());
    }
  }

  // The parsed last value, or `fallback` if there is none or it is empty.
  template <class Parse, class Result>
  Result get(std::string_view name, Parse parse, Result fallback) const {
    return text(name).empty() ? std::move(fallback) : parsed(name, text(name), parse);
  }

 private:
  Pairs pairs_;
};

}  // namespace kw::api
