#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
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

  // Turns count from 0. Each may write any number of times, which waits for the turn, and then ends.
  void write(uint64_t turn, Delivery delivery);
  // Writes `last` and runs `then` once it is that turn, perhaps on another thread. Waits only if it is far ahead.
  void end_turn(uint64_t turn, Delivery last, std::function<void()> then);

  // Nothing is written after a failure, and nobody waits for a turn.
  void fail(std::exception_ptr error);
  bool has_failed();

  // Returns the receipts' sum once all is durable. Throws the first failure.
  Receipt finish();

 private:
  struct Ending {
    Delivery last;
    std::function<void()> then;
  };

  // Unlocks meanwhile. Returns false after a failure.
  bool enqueue(Delivery delivery, std::unique_lock<std::mutex>& lock);

  Sink& sink_;
  const std::shared_ptr<bool> broken_ = std::make_shared<bool>(false);
  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t turn_ = 0;
  std::map<uint64_t, Ending> early_;
  size_t in_flight_ = 0;
  Receipt total_;
  std::exception_ptr error_;
};

}  // namespace kw::ingest
