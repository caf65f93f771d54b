#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// CEL counts strings in characters (code points); they are held as UTF-8.
namespace kw::cel {

bool is_utf8(std::string_view text);
size_t count_characters(std::string_view text);

// "" only for empty text.
std::string_view first_character(std::string_view text);

// Where character `index` starts. One past the last is the end of the text; beyond that there is none.
std::optional<size_t> byte_offset(std::string_view text, int64_t index);

// False if `code` is no Unicode scalar value.
bool append_character(std::string& out, uint32_t code);

}  // namespace kw::cel
