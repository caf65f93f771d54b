#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/delivery.hpp"
#include "ingest/options.hpp"

namespace kw::ingest {

struct Progress {
  uint64_t bytes_read = 0;   // as they are on disk
  uint64_t bytes_total = 0;  // 0 where a pipe makes it unknown
  uint64_t events = 0;
};

struct Summary {
  uint64_t stored = 0;
  uint64_t duplicates = 0;
  uint64_t quarantined = 0;
  std::string first_quarantined;  // "audit.log, line 12: cause"
  Skipped skipped;
  uint64_t files = 0;
  uint64_t bytes = 0;  // after decompression
  // One line for each file that could not be read to its end, and for each path that held no audit events.
  std::vector<std::string> failures;
};

// Reads files, folders and "-" into `sink` on all cores, and returns once everything is durable.
// `on_progress` is called after each delivery, from one thread at a time.
// Throws Error before storing anything if a path cannot be opened, and later if the sink fails.
Summary read_files(const std::vector<std::string>& paths, const Options& options, Sink& sink,
                   const std::function<void(const Progress&)>& on_progress = {});

}  // namespace kw::ingest
