#pragma once

#include "cli/command.hpp"

// Each file in this folder adds its commands through one function, declared here.
namespace kw::cli {}  // namespace kw::cli
