#pragma once

#include <string>

#include "cli/pipeline.hpp"
#include "cli/serve/metrics.hpp"

namespace kw::cli {

// Brings the metrics up to date with what the pipeline has done since this was made.
class StoreMeter {
 public:
  StoreMeter(std::string db, const Pipeline& pipeline, Metrics& metrics);

  void poll();

 private:
  void count_violations(int64_t last);

  std::string db_;
  const Pipeline& pipeline_;
  Metrics& metrics_;
  int64_t journal_number_;
};

}  // namespace kw::cli
