#pragma once

#include <vector>

#include "analyzers/admission/request.hpp"
#include "analyzers/rules/document.hpp"
#include "analyzers/rules/match.hpp"

// MatchResources: a policy's matchConstraints, or a binding's matchResources.
namespace kw::admission {

// Throws Error unless `node` is null or one of the choices.
void check_choice(const rules::Node& node, std::initializer_list<std::string_view> choices);

// Throws Error for a key or value that the apiserver would refuse.
void check_match_resources(const rules::Node& match);

// True, false, or unknown where that depends on something that the log lacks. Null matches everything.
cel::Result match_resources(const Value& match, Request& request);

// Whether a request that matches does so only as another API version, which the apiserver would convert it to.
bool needs_conversion(const Value& match, Request& request);

// Takes in at least every request that `match` does, for the rule index.
std::vector<rules::Match> index_entries(const Value& match);

// Whether both hold: false if either is false, otherwise the first that is not known.
cel::Result both(cel::Result first, cel::Result second);

inline bool is_false(const cel::Result& result) { return result.value == Value(false); }

}  // namespace kw::admission
