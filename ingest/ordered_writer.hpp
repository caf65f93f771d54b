#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>

#include "core/delivery.hpp"

namespace kw::ingest {

// Lets threads hand deliveries to a sink in the order of their turns, and waits for the receipts.
class OrderedWriter {
 public:
  explicit OrderedWriter(Sink& sink) : sink_(sink) {}
  // Waits for the receipts, which point to this.
  ~OrderedWriter();

  // Turns count from 0. Each writes once or more, and then ends.
  void write(uint64_t turn, Delivery delivery);
  void end_turn();

  // Nothing is written after a failure, and nobody waits for a turn.
  void fail(std::exception_ptr error);
  bool has_failed();

  // Returns the receipts' sum once all is durable. Throws the first failure.
  Receipt finish();

 private:
  void wait_for(uint64_t turn);

  Sink& sink_;
  const std::shared_ptr<bool> broken_ = std::make_shared<bool>(false);
  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t turn_ = 0;
  size_t in_flight_ = 0;
  Receipt total_;
  std::exception_ptr error_;
};

}  // namespace kw::ingest
