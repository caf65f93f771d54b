#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/event.hpp"

// A Bloom filter of what a block's events mention, so that queries skip the blocks that cannot match.
namespace kw::store {

enum class Facet : uint8_t { cluster, caller, resource, ns, name };  // `caller` is Caller::key

using Term = uint64_t;
Term term(Facet facet, std::string_view value);

std::string build_filter(std::span<const Event> events);
bool may_contain(std::string_view filter, Term term);

}  // namespace kw::store
