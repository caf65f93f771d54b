#include "ingest/ordered_writer.hpp"

#include "core/error.hpp"

namespace kw::ingest {
namespace {

// Lets the other threads go on while one has to share its core.
constexpr size_t max_early_turns = 2;

}  // namespace

OrderedWriter::~OrderedWriter() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return in_flight_ == 0; });
}

bool OrderedWriter::enqueue(Delivery delivery, std::unique_lock<std::mutex>& lock) {
  if (error_) return false;
  delivery.broken = broken_;
  delivery.done = [this](const Receipt& receipt) {
    const std::lock_guard guard(mutex_);
    total_.stored += receipt.stored;
    total_.duplicates += receipt.duplicates;
    if (!receipt.error.empty() && !error_) error_ = std::make_exception_ptr(Error("{}", receipt.error));
    --in_flight_;
    changed_.notify_all();
  };
  ++in_flight_;
  lock.unlock();
  try {
    sink_.enqueue(std::move(delivery));
  } catch (...) {
    lock.lock();
    --in_flight_;
    throw;
  }
  lock.lock();
  return !error_;
}

void OrderedWriter::write(uint64_t turn, Delivery delivery) {
  sink_.prepare(delivery);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return turn_ == turn || error_; });
  enqueue(std::move(delivery), lock);
}

void OrderedWriter::end_turn(uint64_t turn, Delivery last, std::function<void()> then) {
  sink_.prepare(last);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return turn_ == turn || early_.size() < max_early_turns || error_; });
  early_.emplace(turn, Ending{std::move(last), std::move(then)});
  while (auto due = early_.extract(turn_)) {
    if (!enqueue(std::move(due.mapped().last), lock)) return;
    due.mapped().then();
    ++turn_;
    changed_.notify_all();
  }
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
