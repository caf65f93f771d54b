#pragma once

#include <string>
#include <vector>

#include "core/time.hpp"
#include "ingest/files.hpp"

namespace kw::ingest {

// Stores each object in the output of `kubectl get -o json|yaml` as its known state at `time`:
// an event with the verb `baseline` and the redacted object as its response. Otherwise like `read_files`.
Summary read_baseline(const std::vector<std::string>& paths, Time time, const Options& options, Sink& sink);

}  // namespace kw::ingest
