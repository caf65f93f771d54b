#include "api/render/prose.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace kw::api {

std::string with_commas(int64_t number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string number_of(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string plain_time(Time time) { return format_time(time).substr(0, 19).replace(10, 1, " "); }

std::string plain_range(Time from, Time until) {
  return fmt::format("{} to {} UTC", plain_time(from),
                     plain_time(until).substr(from / one_day == until / one_day ? 11 : 0));
}

std::string enumerated(const std::vector<std::string>& names, size_t most) {
  std::string text;
  for (size_t i = 0; i < std::min(names.size(), most); ++i) {
    text += i == 0 ? "" : i + 1 == names.size() ? " and " : ", ";
    text += names[i].empty() ? "cluster scope" : names[i];
  }
  return names.size() > most ? fmt::format("{} and {} more", text, names.size() - most) : text;
}

}  // namespace kw::api
