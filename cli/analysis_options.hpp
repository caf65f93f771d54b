#pragma once

#include "cli/command.hpp"
#include "cli/pipeline.hpp"

namespace kw::cli {

// --rules PATH, repeatable.
Option rules_option();

// The database, identities and rules that --db, --config and --rules name. Throws Error if any rule is broken.
PipelineOptions pipeline_options(const Arguments& arguments);

// For a pipeline that only writes to an existing database, and judges nothing.
PipelineOptions maintenance_options(const std::string& db);

}  // namespace kw::cli
