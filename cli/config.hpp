#pragma once

#include <string>

#include "core/value.hpp"

namespace kw::cli {

// Reads a configuration file and checks its top-level keys. Whoever uses a section checks that section's keys.
Value load_config(const std::string& path);

}  // namespace kw::cli
