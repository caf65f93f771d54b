#include "api/query/parameters.hpp"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "core/text.hpp"

namespace kw::api {
namespace {

// Each choice becomes a term of an SQL expression, and SQLite limits their depth to 1,000.
constexpr size_t max_choices = 100;

void require_few(std::string_view name, const std::vector<std::string>& values) {
  if (values.size() > max_choices) throw StatusError(bad_request, "{}: give at most {} values", name, max_choices);
}

}  // namespace

void Parameters::require_known(const std::vector<std::string_view>& names) const {
  for (const auto& [name, value] : pairs_) {
    if (std::ranges::contains(names, name)) continue;
    throw StatusError(bad_request, "unknown parameter '{}'{}", name, spelling_hint(name, names));
  }
}

std::vector<std::string> Parameters::all(std::string_view name) const {
  std::vector<std::string> values;
  for (const auto& [key, value] : pairs_) {
    if (key == name) values.push_back(value);
  }
  require_few(name, values);
  return values;
}

std::vector<std::string> Parameters::choices(std::string_view name) const {
  std::vector<std::string> choices;
  for (const std::string& value : all(name)) {
    for (const auto choice : absl::StrSplit(value, ',', absl::SkipEmpty())) choices.emplace_back(choice);
  }
  require_few(name, choices);
  return choices;
}

std::string Parameters::text(std::string_view name) const {
  const std::vector<std::string> values = all(name);
  return values.empty() ? "" : values.back();
}

bool Parameters::flag(std::string_view name) const {
  bool truth = has(name);
  if (text(name).empty() || absl::SimpleAtob(text(name), &truth)) return truth;
  throw StatusError(bad_request, "{}: '{}' is neither true nor false", name, text(name));
}

std::optional<int64_t> Parameters::number(std::string_view name) const {
  if (text(name).empty()) return std::nullopt;
  if (int64_t number = 0; absl::SimpleAtoi(text(name), &number) && number >= 0) return number;
  throw StatusError(bad_request, "{}: '{}' is not a whole number", name, text(name));
}

}  // namespace kw::api
