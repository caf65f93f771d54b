#pragma once

#include <string>

namespace kw::store {

// Writes a compact, consistent copy while others read and write. Refuses to replace a file.
void back_up(const std::string& db, const std::string& copy);

}  // namespace kw::store
