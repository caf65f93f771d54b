#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/value.hpp"

// The vocabulary of edits and violations. The store keeps these numbers: append, never reorder.
namespace kw {

enum class Outcome : uint8_t { applied, no_op, dry_run, denied, failed };
enum class Origin : uint8_t { controller, automation, manual };
enum class Confidence : uint8_t { proven, inferred, claimed };
enum class Severity : uint8_t { info, low, medium, high, critical };

std::string_view name_of(Outcome outcome);
std::string_view name_of(Origin origin);
std::string_view name_of(Confidence confidence);
std::string_view name_of(Severity severity);

// Each throws Error listing the choices.
Outcome parse_outcome(std::string_view name);
Origin parse_origin(std::string_view name);
Severity parse_severity(std::string_view name);

// Names an object across API versions and re-creations. The core group and cluster scope are "".
struct ObjectKey {
  std::string cluster;
  std::string group;
  std::string resource;
  std::string ns;
  std::string name;

  auto operator<=>(const ObjectKey& other) const = default;
};

// {"group", "resource", "namespace", "name"}: the `object` of a record.
Value to_value(const ObjectKey& key);

}  // namespace kw
