#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/value.hpp"

namespace simdjson::dom {
class element;
}

namespace kw {

// Throws Error with the parser's cause.
Value parse_json(std::string_view text);
// The same, for a text of which little will be read. Each map is built when it is first read, and until then holds on
// to memory of several times the whole text's size.
Value parse_json_lazily(std::string_view text);
std::optional<Value> try_parse_json(std::string_view text);
Value to_value(simdjson::dom::element element);

// Keys come out sorted, so equal values give equal text. `indent` 0 gives one line.
// Control characters are always escaped, which makes the text safe for a terminal.
std::string to_json(const Value& value, int indent = 0);
void append_json_string(std::string& out, std::string_view text);

// A string as it is, anything else as JSON.
std::string to_text(const Value& value);

}  // namespace kw
