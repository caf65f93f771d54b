#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzers/cel/program.hpp"

// What a compile error says about a name that means nothing.
namespace kw::cel {

// `field` is what was selected from `name`, or "".
std::string unknown_name_problem(const Environment& environment, const std::vector<std::string>& locals,
                                 const std::string& name, const std::string& field);

// `arity` counts a receiver.
std::string unknown_function_problem(const Environment& environment, std::string_view name, bool member, size_t arity);

}  // namespace kw::cel
