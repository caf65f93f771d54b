#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "api/coverage/scope.hpp"
#include "api/report/sightings.hpp"

namespace kw::api {

// In the order in which one prevails over another, where a control rests on several things.
enum class Status : uint8_t { none_observed, not_covered, observed };
std::string_view name_of(Status status);

// The steps of a report's charts.
struct Timeline {
  // Spans the events that the database holds of the scope's period.
  Timeline(Session& session, const Scope& scope);

  Time start = 0;
  Duration step = 0;
  size_t steps = 0;
};

// One number of a report, with what it consists of.
class Figure {
 public:
  // `heading` is the start of its record. It keeps the newest `limit` sightings.
  Figure(Value heading, const Timeline& timeline, size_t limit)
      : heading_(std::move(heading)), timeline_(timeline), limit_(limit), steps_(timeline.steps) {}

  void add(const Sighting& sighting);
  // Says why the count may be short.
  void add_limit(std::string sentence) { limits_.push_back(std::move(sentence)); }

  int64_t count() const { return count_; }
  size_t kept() const { return newest_.size(); }
  const std::vector<std::string>& limits() const { return limits_; }
  std::optional<Severity> severity() const { return severity_; }
  Status status() const {
    return count_ > 0 ? Status::observed : limits_.empty() ? Status::none_observed : Status::not_covered;
  }

  Value record(Session& session) const;

 private:
  Value actors() const;

  Value heading_;
  Timeline timeline_;
  size_t limit_;
  int64_t count_ = 0;
  int64_t hidden_changes_ = 0;
  int64_t open_ = 0;
  std::optional<Severity> severity_;
  std::vector<int64_t> steps_;
  std::map<std::string, int64_t> actors_;
  std::vector<Sighting> newest_;  // a heap, with the oldest on top
  std::vector<std::string> limits_;
};

}  // namespace kw::api
