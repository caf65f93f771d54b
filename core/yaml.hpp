#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/value.hpp"

namespace YAML {
class Node;
}

namespace kw {

// Every non-empty document of `text`, with scalars typed as kubectl types them. JSON is YAML too.
// Throws Error naming `source`, the line and the column.
std::vector<Value> parse_yaml(std::string_view text, std::string_view source);
Value to_value(const YAML::Node& node);

// One document, ending in a newline, that reads back as the same value.
std::string to_yaml(const Value& value);

}  // namespace kw
