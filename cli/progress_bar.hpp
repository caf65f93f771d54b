#pragma once

#include <cstdint>
#include <string>

#include "core/time.hpp"
#include "ingest/files.hpp"

namespace kw::cli {

// "812 B", "1.9 GB".
std::string format_bytes(uint64_t bytes);

// One line on stderr that redraws itself, and is gone at the end. It draws nothing unless that is a terminal.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();

  void show(const ingest::Progress& progress);

 private:
  bool on_terminal_;
  bool drawn_ = false;
  Time started_ = now();
  Time last_drawn_ = started_;
};

}  // namespace kw::cli
