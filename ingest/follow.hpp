#pragma once

#include <memory>
#include <string>

#include "core/delivery.hpp"
#include "ingest/options.hpp"

namespace kw::ingest {

// Tails one log file into a sink, on a thread of its own, through rename and copy-truncate rotation.
// It resumes from the sink's position, also in files that were rotated meanwhile, and retries failed deliveries.
class Follower {
 public:
  // The file may appear later. Throws Error if its folder is missing, or if it is there and cannot be read.
  Follower(const std::string& path, Options options, Sink& sink);
  // Waits for the delivery in flight, so `sink` must still be running.
  ~Follower();

 private:
  class Tail;
  std::unique_ptr<Tail> tail_;
};

}  // namespace kw::ingest
