#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/value.hpp"

// Replays patches as the apiserver does, short of defaults and admission.
namespace kw::analyzers {

enum class PatchType : uint8_t { json, merge, strategic, apply };

// The log does not record a patch's type. These are the types that the body could be, the likeliest first.
std::vector<PatchType> possible_types(const Value& patch, std::string_view api_group, bool forced);

// Empty if the patch does not fit the object, as when a JSON Patch names a path that is not there.
// `manager` matters to server-side apply only.
std::optional<Value> apply_patch(const Value& object, const Value& patch, PatchType type,
                                 std::string_view manager = {});

}  // namespace kw::analyzers
