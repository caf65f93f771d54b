#include "core/kinds.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace kw {

std::vector<std::string> resource_names(std::string_view kind) {
  const std::string lower = absl::AsciiStrToLower(std::string(kind));
  if (lower == "hardware") return {lower, lower + "s"};
  if (lower == "networkattachmentdefinition") return {"network-attachment-definitions"};
  const auto ends_in = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](std::string_view ending) { return lower.ends_with(ending); });
  };
  if (ends_in({"ss", "us", "x", "ch", "sh"})) return {lower + "es", lower + "s", lower};
  if (ends_in({"s"})) return {lower, lower + "es"};
  if (ends_in({"y"}) && !ends_in({"ay", "ey", "oy"}))
    return {lower.substr(0, lower.size() - 1) + "ies", lower + "s", lower};
  return {lower + "s", lower, lower + "es"};
}

}  // namespace kw
