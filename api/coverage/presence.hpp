#pragma once

#include <map>
#include <string>
#include <vector>

#include "api/coverage/scope.hpp"

// When there were events, and when there were none.
namespace kw::api {

struct Interval {
  Time from = 0;
  Time until = 0;

  Duration length() const { return until - from; }
};

// The times of one cluster's or apiserver's events, in any order, as runs without a silence.
class Presence {
 public:
  explicit Presence(Duration silence) : silence_(silence) {}

  void add(Time time);

  int64_t events() const { return events_; }
  // From the first event to the last. There is one.
  Interval extent() const { return {runs_.begin()->first, runs_.rbegin()->second}; }
  // In time order. `window` holds all the events.
  std::vector<Interval> silences(Interval window) const;

  // {"name", "events", "first", "last", "silenceCount", "silences"}
  Value record(std::string_view name, Interval window) const;

 private:
  Duration silence_;
  int64_t events_ = 0;
  std::map<Time, Time> runs_;
};

using Presences = std::map<std::string, Presence, std::less<>>;

// The time in which events are expected: the period asked for as far as it has passed. Where that is open, it is
// bounded by the events.
Interval expected_window(const Scope& scope, const Presences& clusters);

// The `Period` of api/openapi.yaml.
Value period_record(const Scope& scope, const Presences& clusters);

}  // namespace kw::api
