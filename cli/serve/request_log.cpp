#include "cli/serve/request_log.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/str_join.h>

#include "core/log.hpp"
#include "store/logbook.hpp"
#include "store/writer.hpp"

namespace kw::cli {
namespace {

// These bound the memory, and how fast a client can grow the database.
constexpr Duration write_interval = 30 * one_second;
constexpr size_t max_entries = 1000;
constexpr size_t max_details = 10;
constexpr size_t max_text_bytes = 300;

// A decoded URL may hold any bytes.
std::string storable(const std::string& text) { return absl::CHexEscape(text.substr(0, max_text_bytes)); }

}  // namespace

RequestLog::RequestLog(Pipeline& pipeline) : pipeline_(pipeline) { write("start"); }

RequestLog::~RequestLog() { write("stop"); }

void RequestLog::note(const api::Head& head, bool allowed) {
  const api::Request& request = head.request;
  const std::string route = storable(request.method + ' ' + request.path);
  const std::scoped_lock lock(mutex_);
  // Anyone can send a request that is refused, so all of those share one entry.
  Key key = allowed ? Key(true, head.peer, route) : Key();
  if (allowed && gathered_.size() >= max_entries && !gathered_.contains(key)) key = {true, "others", "other routes"};
  Requests& requests = gathered_[key];
  requests.last = now();
  if (requests.count++ == 0) requests.first = requests.last;
  if (requests.details.size() == max_details || (allowed && request.query.empty())) return;
  requests.details.insert(allowed ? storable(absl::StrJoin(request.query, "&", absl::PairFormatter("=")))
                                  : head.peer + ' ' + route);
}

void RequestLog::poll() {
  if (now() >= next_) write("");
}

void RequestLog::write(std::string_view occasion) {
  next_ = now() + write_interval;
  if (const std::scoped_lock lock(mutex_); unwritten_.size() < max_entries || !occasion.empty()) {
    for (const auto& [key, requests] : std::exchange(gathered_, {})) {
      const auto& [allowed, peer, route] = key;
      unwritten_.push_back(
          Value::map({{"allowed", allowed},
                      {"peer", peer},
                      {"route", route},
                      {"count", requests.count},
                      {"first", format_time(requests.first)},
                      {"last", format_time(requests.last)},
                      {"details", Value::strings({requests.details.begin(), requests.details.end()})}}));
    }
  }
  if (unwritten_.empty() && occasion.empty()) return;
  try {
    pipeline_.write([&](store::Writer& writer) {
      for (const Value& record : unwritten_) store::append_to_logbook(writer.db(), "request", record);
      if (!occasion.empty()) store::append_to_logbook(writer.db(), occasion, Value::map({}));
    });
    unwritten_.clear();
  } catch (const std::exception& error) {
    log::warning("cannot write the logbook: {}", error.what());
  }
}

}  // namespace kw::cli
