#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/cel/frame.hpp"

namespace kw::cel {

// Parses `source`, resolves its names and evaluates its constant parts. Throws CompileError.
std::shared_ptr<const Compiled> compile(const Environment& environment, std::string_view source,
                                        const std::vector<std::string>& parameters);

// The latest variable or definition of this name, or null.
std::shared_ptr<const Symbol> find_value(const Environment& environment, std::string_view name);

// The latest function that a call of this shape means, or null. `arity` counts a receiver.
std::shared_ptr<const Symbol> find_function(const Environment& environment, std::string_view name, bool member,
                                            size_t arity);

}  // namespace kw::cel
