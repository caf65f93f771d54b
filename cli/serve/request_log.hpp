#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "api/http_server.hpp"
#include "cli/pipeline.hpp"

namespace kw::cli {

// Puts the API's requests in the logbook, between an entry for the start of `serve` and one for its stop. They are
// gathered in memory and written together, so no request waits for a commit. Thread-safe.
class RequestLog {
 public:
  explicit RequestLog(Pipeline& pipeline);
  ~RequestLog();

  void note(const api::Head& head, bool allowed);
  // Writes what was gathered, if half a minute has passed since it last did. Call it from one thread.
  void poll();

 private:
  struct Requests {
    int64_t count = 0;
    Time first = 0, last = 0;
    std::set<std::string> details;
  };
  using Key = std::tuple<bool, std::string, std::string>;  // whether allowed, the peer and the route

  void write(std::string_view occasion);

  Pipeline& pipeline_;
  std::mutex mutex_;
  std::map<Key, Requests> gathered_;
  List unwritten_;  // kept across a failed commit
  Time next_ = 0;
};

}  // namespace kw::cli
