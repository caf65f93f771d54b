#include "core/record.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"

namespace kw {
namespace {

template <size_t Size>
using Names = std::array<std::string_view, Size>;

constexpr Names<5> outcomes = {"applied", "no-op", "dry-run", "denied", "failed"};
constexpr Names<3> origins = {"controller", "automation", "manual"};
constexpr Names<3> confidences = {"proven", "inferred", "claimed"};
constexpr Names<5> severities = {"info", "low", "medium", "high", "critical"};

template <class Enum, size_t Size>
Enum parse(std::string_view name, const Names<Size>& names, std::string_view what) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) throw Error("unknown {} '{}'; use one of {}", what, name, fmt::join(names, ", "));
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string_view name_of(Outcome outcome) { return outcomes.at(static_cast<size_t>(outcome)); }
std::string_view name_of(Origin origin) { return origins.at(static_cast<size_t>(origin)); }
std::string_view name_of(Confidence confidence) { return confidences.at(static_cast<size_t>(confidence)); }
std::string_view name_of(Severity severity) { return severities.at(static_cast<size_t>(severity)); }

Outcome parse_outcome(std::string_view name) { return parse<Outcome>(name, outcomes, "outcome"); }
Origin parse_origin(std::string_view name) { return parse<Origin>(name, origins, "origin"); }
Severity parse_severity(std::string_view name) { return parse<Severity>(name, severities, "severity"); }

Value to_value(const ObjectKey& key) {
  return Value::map({{"group", key.group}, {"name", key.name}, {"namespace", key.ns}, {"resource", key.resource}});
}

}  // namespace kw
