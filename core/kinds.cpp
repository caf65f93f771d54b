#include "core/kinds.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace kw {

std::string guess_resource(std::string_view kind) {
  if (kind == "NetworkAttachmentDefinition") return "network-attachment-definitions";
  static constexpr std::string_view unchanged[] = {"endpoints", "hardware", "securitycontextconstraints"};
  std::string name = absl::AsciiStrToLower(std::string(kind));
  if (name.size() < 2 || std::ranges::count(unchanged, name) > 0) return name;
  if (name.ends_with('s') || name.ends_with('x') || name.ends_with("ch") || name.ends_with("sh")) return name + "es";
  if (name.ends_with('y') && std::string_view("aeiou").find(name[name.size() - 2]) == std::string_view::npos) {
    return name.replace(name.size() - 1, 1, "ies");
  }
  return name + 's';
}

}  // namespace kw
