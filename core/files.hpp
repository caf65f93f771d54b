#pragma once

#include <string>
#include <string_view>

// Small files: config, rules, keys and tokens. Each function throws Error naming the path and the cause.
namespace kw {

// "-" is standard input.
std::string read_file(const std::string& path);

// Replaces the file in one step, durably, readable by its owner only.
void write_private_file(const std::string& path, std::string_view content);

// The file's content without surrounding white space.
std::string read_secret(const std::string& path);

// The same, but a missing file is first made with 32 random bytes in hex.
std::string read_or_create_secret(const std::string& path);

}  // namespace kw
