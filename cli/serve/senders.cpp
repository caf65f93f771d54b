#include "cli/serve/senders.hpp"

namespace kw::cli {
namespace {

// An apiserver that is flat out sends ten batches a second.
constexpr Duration lively_pause = one_second / 5;

}  // namespace

void Senders::note_answered(const Connection& connection, Time at) {
  const std::scoped_lock lock(mutex_);
  answered_[connection] = at;
}

bool Senders::note_waiting(const Connection& connection, Time at) {
  const std::scoped_lock lock(mutex_);
  answered_.erase(connection);
  std::erase_if(answered_, [since = at - lively_pause](const auto& sender) {
    return sender.first.expired() || sender.second < since;
  });
  return !answered_.empty();
}

}  // namespace kw::cli
