#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/pipeline.hpp"
#include "cli/serve/metrics.hpp"

namespace kw::cli {

// "500MB", "20Gi", "1.5T" or a number of bytes. Throws Error unless it is a size above zero.
int64_t parse_size(const std::string& text);

// The configuration's `retention` section. With neither limit, everything is kept.
struct RetentionPolicy {
  // Throws Error.
  explicit RetentionPolicy(const Value& section);

  // What it asks for at this moment.
  store::Retention retention() const;

  // Prunes if a minute has passed since it last did. Throws Error.
  void poll(Pipeline& pipeline, Metrics& metrics);

  std::optional<Duration> max_age;
  std::optional<int64_t> max_bytes;

 private:
  Time next_ = earliest_time;
};

}  // namespace kw::cli
