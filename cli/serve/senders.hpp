#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "core/time.hpp"

namespace kw::cli {

// The open connections that were answered a moment ago, and so are likely to send another batch soon. Thread-safe.
class Senders {
 public:
  using Connection = std::weak_ptr<const void>;

  void note_answered(const Connection& connection, Time at);
  // Returns whether any other is likely to send while this one waits. If none is, waiting for company is in vain.
  bool note_waiting(const Connection& connection, Time at);

 private:
  std::mutex mutex_;
  std::map<Connection, Time, std::owner_less<>> answered_;
};

}  // namespace kw::cli
