#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/value.hpp"

// JSON Pointers (RFC 6901).
namespace kw {

// `parent` extended by one key, escaped.
std::string child_pointer(std::string_view parent, std::string_view key);

// Removes the first key from a non-empty `pointer` and returns it, unescaped.
std::string pop_key(std::string_view& pointer);

// The index that `key` spells, if it spells one.
std::optional<size_t> list_index(std::string_view key);

// Whether `pointer` is `ancestor` or lies below it.
bool is_within(std::string_view pointer, std::string_view ancestor);

// Null if nothing is there.
const Value* find_pointer(const Value& root, std::string_view pointer);

// A copy of `root` with `value` at `pointer`, or with that place removed. Missing parents become maps,
// and an index past the end of a list appends.
Value with_pointer(const Value& root, std::string_view pointer, const std::optional<Value>& value);

}  // namespace kw
