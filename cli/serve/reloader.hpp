#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/serve/metrics.hpp"

namespace kw::cli {

// Keeps something loaded from files up to date.
class Reloader {
 public:
  using Files = std::function<std::vector<std::string>()>;

  // The caller has loaded the files once. `load` throws to reject them, and must then leave the old state in use.
  Reloader(std::string what, Files files, std::function<void()> load, Metrics& metrics);

  // Loads if `forced`, or if a file has changed, appeared or gone. It logs failures and does not throw.
  void poll(bool forced);

 private:
  std::string stamp() const;

  std::string what_;
  Files files_;
  std::function<void()> load_;
  prometheus::Gauge& succeeded_;
  std::string stamp_;
};

}  // namespace kw::cli
