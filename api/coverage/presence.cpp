#include "api/coverage/presence.hpp"

#include <algorithm>

#include "api/render/prose.hpp"

namespace kw::api {
namespace {

constexpr size_t max_listed_silences = 100;

double in_seconds(Duration duration) { return static_cast<double>(duration) / one_second; }

Value time_or_null(Time time) { return time == earliest_time || time == latest_time ? Value() : format_time(time); }

// Its ends are open and reversed if there is no event.
Interval extent_of(const Presences& clusters) {
  Interval all{latest_time, earliest_time};
  for (const auto& [name, presence] : clusters) {
    if (presence.events() == 0) continue;
    all = {std::min(all.from, presence.extent().from), std::max(all.until, presence.extent().until)};
  }
  return all;
}

std::string asked_sentence(const Scope& scope) {
  const Time since = scope.filter.since, until = scope.filter.until;
  if (since == earliest_time && until == latest_time) return "Asked for all that the record holds.";
  if (since == earliest_time) return fmt::format("Asked for all up to {} UTC.", plain_time(until));
  if (until == latest_time) return fmt::format("Asked for all since {} UTC.", plain_time(since));
  const std::string range =
      fmt::format("{} to {} UTC, {}", plain_time(since), plain_time(until), format_duration(until - since + 1));
  return scope.quarter.empty() ? fmt::format("Asked for {}.", range)
                               : fmt::format("Asked for {} ({}).", scope.quarter, range);
}

std::string percent(double share) {
  return share < 0.001 ? "under 0.1%" : fmt::format("{:.1f}%", std::min(share, 0.999) * 100);
}

}  // namespace

void Presence::add(Time time) {
  ++events_;
  auto next = runs_.upper_bound(time);
  const bool extends = next != runs_.begin() && time - std::prev(next)->second < silence_;
  Time& end = (extends ? std::prev(next) : runs_.emplace_hint(next, time, time))->second;
  end = std::max(end, time);
  if (next == runs_.end() || next->first - end >= silence_) return;
  end = next->second;
  runs_.erase(next);
}

std::vector<Interval> Presence::silences(Interval window) const {
  if (runs_.empty()) return {window};
  std::vector<Interval> found;
  for (const auto& [first, last] : runs_) {
    if (first - window.from >= silence_) found.push_back({window.from, first});
    window.from = last;
  }
  if (window.length() >= silence_) found.push_back(window);
  return found;
}

Value Presence::record(std::string_view name, Interval window) const {
  std::vector<Interval> longest = silences(window);
  const size_t count = longest.size();
  std::ranges::stable_sort(longest, std::greater(), &Interval::length);
  longest.resize(std::min(count, max_listed_silences));
  std::ranges::sort(longest, {}, &Interval::from);
  List listed;
  for (const Interval& silence : longest) {
    listed.push_back(Value::map({{"from", format_time(silence.from)},
                                 {"until", format_time(silence.until)},
                                 {"seconds", in_seconds(silence.length())}}));
  }
  return Value::map({{"name", name},
                     {"events", events_},
                     {"first", events_ > 0 ? Value(format_time(extent().from)) : Value()},
                     {"last", events_ > 0 ? Value(format_time(extent().until)) : Value()},
                     {"silenceCount", count},
                     {"silences", Value::list(std::move(listed))}});
}

Interval expected_window(const Scope& scope, const Presences& clusters) {
  const Interval seen = extent_of(clusters);
  const bool has_start = scope.filter.since != earliest_time;
  const bool is_open = !has_start && scope.filter.until == latest_time && seen.from <= seen.until;
  // The cluster's clock may be ahead of ours.
  const Time until = is_open ? seen.until : std::min(scope.filter.until, std::max(now(), seen.until));
  return {std::min(has_start ? scope.filter.since : seen.from, until), until};
}

Value period_record(const Scope& scope, const Presences& clusters) {
  const Interval seen = extent_of(clusters), window = expected_window(scope, clusters);
  const bool has_events = seen.from <= seen.until;
  const bool has_ended = scope.filter.until == latest_time || scope.filter.until <= window.until;
  double covered = 0;
  bool complete = has_events && has_ended;
  for (const auto& [name, presence] : clusters) {
    Duration heard = window.length();
    for (const Interval& silence : presence.silences(window)) {
      heard -= silence.length();
      complete = false;
    }
    covered += static_cast<double>(heard) / static_cast<double>(clusters.size());
  }
  const Duration asked = (has_ended ? window.until : scope.filter.until) - window.from;
  const double share = complete ? 1 : covered / static_cast<double>(std::max<Duration>(asked, 1));

  std::string summary = asked_sentence(scope);
  const std::string range = has_events ? plain_range(seen.from, seen.until) : "";
  if (!has_events) {
    summary += " The record covers none of it: it holds no event of this period and these clusters.";
  } else if (complete) {
    summary += fmt::format(" The record covers {} ({}), with no silence of {} or more.", range,
                           format_duration(seen.length()), format_duration(scope.silence));
  } else {
    summary +=
        fmt::format(" The record covers only {} of it ({}{}), within {}. Nothing is known of the rest.",
                    format_duration(static_cast<Duration>(covered)), percent(share),
                    clusters.size() > 1 ? fmt::format(", as the mean of {} clusters", clusters.size()) : "", range);
  }
  if (!has_ended) summary += " The period has not ended yet.";
  return Value::map({{"summary", summary},
                     {"complete", complete},
                     {"asked", Value::map({{"since", time_or_null(scope.filter.since)},
                                           {"until", time_or_null(scope.filter.until)},
                                           {"quarter", scope.quarter.empty() ? Value() : scope.quarter}})},
                     {"covered", Value::map({{"first", time_or_null(seen.from)},
                                             {"last", time_or_null(seen.until)},
                                             {"seconds", covered / one_second},
                                             {"share", share}})}});
}

}  // namespace kw::api
