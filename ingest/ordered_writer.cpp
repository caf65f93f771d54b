#include "ingest/ordered_writer.hpp"

#include "core/error.hpp"

namespace kw::ingest {

OrderedWriter::~OrderedWriter() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return in_flight_ == 0; });
}

void OrderedWriter::write(uint64_t turn, Delivery delivery) {
  delivery.broken = broken_;
  delivery.done = [this](const Receipt& receipt) {
    const std::lock_guard lock(mutex_);
    total_.stored += receipt.stored;
    total_.duplicates += receipt.duplicates;
    if (!receipt.error.empty() && !error_) error_ = std::make_exception_ptr(Error("{}", receipt.error));
    --in_flight_;
    changed_.notify_all();
  };
  sink_.prepare(delivery);
  wait_for(turn);
  std::unique_lock lock(mutex_);
  if (error_) return;
  ++in_flight_;
  lock.unlock();
  try {
    sink_.enqueue(std::move(delivery));
  } catch (...) {
    lock.lock();
    --in_flight_;
    throw;
  }
}

void OrderedWriter::wait_for(uint64_t turn) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return turn_ == turn || error_; });
}

void OrderedWriter::end_turn() {
  const std::lock_guard lock(mutex_);
  ++turn_;
  changed_.notify_all();
}

void OrderedWriter::fail(std::exception_ptr error) {
  const std::lock_guard lock(mutex_);
  if (!error_) error_ = std::move(error);
  changed_.notify_all();
}

bool OrderedWriter::has_failed() {
  const std::lock_guard lock(mutex_);
  return error_ != nullptr;
}

Receipt OrderedWriter::finish() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return in_flight_ == 0; });
  if (error_) std::rethrow_exception(error_);
  return total_;
}

}  // namespace kw::ingest
