#include <absl/container/flat_hash_map.h>

#include <array>
#include <map>

#include "api/query/answers.hpp"
#include "api/query/filters.hpp"
#include "api/query/links.hpp"
#include "api/query/objects.hpp"
#include "core/json.hpp"
#include "store/query/callers.hpp"
#include "store/query/requests.hpp"
#include "store/query/sources.hpp"
#include "store/query/violations.hpp"

namespace kw::api {
namespace {

constexpr int64_t max_buckets = 120;
constexpr size_t top_count = 10;
constexpr int64_t max_troubles = 100;
constexpr std::array<Origin, 3> origins = {Origin::manual, Origin::automation, Origin::controller};

// Edits in the order of `origins`, so that comparing two of these ranks people's edits first.
struct Counts {
  std::array<int64_t, origins.size()> edits{};
  int64_t violations = 0;

  void add(Origin origin) { ++edits[origins.size() - 1 - static_cast<size_t>(origin)]; }

  Value edits_record() const {
    Members members;
    for (size_t i = 0; i < origins.size(); ++i) members.push_back({std::string(name_of(origins[i])), edits[i]});
    return Value::map(std::move(members));
  }
};

Value time_or_null(const store::Span& span, Time time) { return span.empty() ? Value() : format_time(time); }

// Buckets of a round length that cover a span.
class Series {
 public:
  explicit Series(const store::Span& span) {
    if (span.empty()) return;
    for (const int64_t seconds : {1, 5, 10, 30, 60, 300, 600, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600, 24 * 3600}) {
      step_ = seconds * one_second;
      if ((span.last - span.first) / step_ < max_buckets) break;
    }
    while ((span.last - span.first) / step_ >= max_buckets) step_ *= 2;
    start_ = span.first - (span.first % step_ + step_) % step_;
    buckets_.resize((span.last - start_) / step_ + 1);
  }

  Counts& at(Time time) { return buckets_.at((time - start_) / step_); }

  Value to_record() const {
    std::map<std::string, List> columns = {{"times", {}}, {"violations", {}}};
    for (const Origin origin : origins) columns[std::string(name_of(origin))];
    for (Time time = start_; const Counts& bucket : buckets_) {
      columns["times"].emplace_back(std::exchange(time, time + step_) / one_second);
      columns["violations"].emplace_back(bucket.violations);
      for (size_t i = 0; i < origins.size(); ++i)
        columns[std::string(name_of(origins[i]))].emplace_back(bucket.edits[i]);
    }
    Members members = {{"stepSeconds", step_ / one_second}};
    for (auto& [name, column] : columns) members.push_back({name, Value::list(std::move(column))});
    return Value::map(std::move(members));
  }

 private:
  Duration step_ = one_second;
  Time start_ = 0;
  std::vector<Counts> buckets_;
};

template <class Key>
std::vector<std::pair<Key, Counts>> top_of(const absl::flat_hash_map<Key, Counts>& counts) {
  std::vector<std::pair<Key, Counts>> top(std::min(top_count, counts.size()));
  std::partial_sort_copy(counts.begin(), counts.end(), top.begin(), top.end(), [](const auto& a, const auto& b) {
    return a.second.edits != b.second.edits ? a.second.edits > b.second.edits : a.first < b.first;
  });
  return top;
}

class Overview {
 public:
  Overview(Session& session, const store::Filter& filter, const store::Span& span) : session_(session), series_(span) {
    count_edits(filter);
    count_violations(filter);
  }

  Members members() const {
    return {{"edits", total_.edits_record()},
            {"series", series_.to_record()},
            {"topActors", top_actors()},
            {"topObjects", top_objects()},
            {"violations", violations()}};
  }

 private:
  struct RuleCount {
    int64_t count = 0;
    Time last = earliest_time;
  };

  void count_edits(const store::Filter& filter) {
    absl::flat_hash_map<ActorId, Counts> by_actor;
    absl::flat_hash_map<ObjectId, Counts> by_object;
    store::for_each_edit_mark(session_.db(), filter, [&](const store::EditMark& edit) {
      for (Counts* counts : {&total_, &series_.at(edit.time), &by_actor[edit.actor], &by_object[edit.object]}) {
        counts->add(edit.origin);
      }
    });
    for (const auto& [id, counts] : by_actor) {
      Counts& named = actors_[store::actor_name(session_.db(), id)];
      for (size_t i = 0; i < origins.size(); ++i) named.edits[i] += counts.edits[i];
    }
    for (const auto& [id, counts] : top_of(by_object)) top_objects_.emplace_back(session_.reader().object(id), counts);
  }

  void count_violations(const store::Filter& filter) {
    store::for_each_violation(session_.db(), filter, {}, [&](const store::Violation& violation) {
      const Value& record = violation.record;
      ++series_.at(violation.time).violations;
      RuleCount& rule = rules_[{parse_severity(record["severity"].as_string()), to_text(record["rule"])}];
      rule = {rule.count + 1, std::max(rule.last, violation.time)};
      if (const auto actor = actors_.find(to_text(record["actor"]["name"])); actor != actors_.end()) {
        actor->second.violations += record["actor"].is_null() ? 0 : 1;
      }
      const store::Place place = store::place_of(record);
      for (auto& [key, counts] : top_objects_) {
        counts.violations += key.name == place.name && key.ns == place.ns && key.resource == place.resource &&
                             key.group == place.group && key.cluster == place.cluster;
      }
      return true;
    });
  }

  Value top_actors() const {
    List items;
    for (const auto& [name, counts] : top_of(actors_)) {
      items.push_back(
          Value::map({{"edits", counts.edits_record()}, {"name", name}, {"violations", counts.violations}}));
    }
    return Value::list(std::move(items));
  }

  Value top_objects() const {
    List items;
    for (const auto& [key, counts] : top_objects_) {
      items.push_back(object_record(key).with("edits", counts.edits_record()).with("violations", counts.violations));
    }
    return Value::list(std::move(items));
  }

  Value violations() const {
    Value by_severity = Value::map({{"critical", 0}, {"high", 0}, {"medium", 0}, {"low", 0}, {"info", 0}});
    List by_rule;
    for (const auto& [key, rule] : rules_) {
      const std::string_view severity = name_of(key.first);
      by_severity = by_severity.with(severity, by_severity[severity].as_int() + rule.count);
      by_rule.push_back(Value::map(
          {{"count", rule.count}, {"lastSeen", format_time(rule.last)}, {"rule", key.second}, {"severity", severity}}));
    }
    std::ranges::stable_sort(by_rule, std::greater(), [](const Value& rule) {
      return std::pair(parse_severity(rule["severity"].as_string()), rule["count"].as_int());
    });
    return Value::map({{"byRule", Value::list(std::move(by_rule))}, {"bySeverity", by_severity}});
  }

  Session& session_;
  Series series_;
  Counts total_;
  absl::flat_hash_map<std::string, Counts> actors_;
  std::vector<std::pair<ObjectKey, Counts>> top_objects_;
  std::map<std::pair<Severity, std::string>, RuleCount> rules_;
};

Value sources_health(store::Connection& db) {
  List clusters, positions, gaps, quarantine;
  for (const store::ClusterActivity& each : store::cluster_activity(db, {})) {
    const int64_t minutes = (each.minutes.last - each.minutes.first) / one_minute + 1;
    clusters.push_back(Value::map({{"cluster", each.cluster},
                                   {"events", each.events},
                                   {"firstMinute", format_time(each.minutes.first)},
                                   {"lastMinute", format_time(each.minutes.last)},
                                   {"silentMinutes", minutes - each.active_minutes}}));
  }
  for (const SourcePosition& each : store::source_positions(db)) {
    positions.push_back(Value::map({{"position", each.position}, {"source", each.source}}));
  }
  for (const store::SourceTrouble& each : store::latest_gaps(db, max_troubles)) {
    gaps.push_back(
        Value::map({{"description", each.cause}, {"noticed", format_time(each.noticed)}, {"source", each.source}}));
  }
  for (const store::SourceTrouble& each : store::latest_quarantined(db, max_troubles)) {
    quarantine.push_back(Value::map({{"cause", each.cause},
                                     {"count", each.count},
                                     {"noticed", format_time(each.noticed)},
                                     {"source", each.source}}));
  }
  return Value::map({{"clusters", Value::list(clusters)},
                     {"gaps", Value::list(gaps)},
                     {"positions", Value::list(positions)},
                     {"quarantine", Value::list(quarantine)}});
}

}  // namespace

Value get_overview(Session& session, const Parameters& parameters) {
  const store::Filter filter = parse_filter(session, parameters);
  const store::Span stored = store::stored_span(session.db()), held = store::held_span(session.db());
  const store::Span span{std::max(stored.first, filter.since), std::min(stored.last, filter.until)};
  int64_t events = 0;
  for (const store::ClusterActivity& each : store::cluster_activity(session.db(), filter)) events += each.events;

  Members members = Overview(session, filter, span).members();
  members.insert(
      members.end(),
      {{"since", time_or_null(span, span.first)},
       {"until", time_or_null(span, span.last)},
       {"held", Value::map({{"since", time_or_null(held, held.first)}, {"until", time_or_null(held, held.last)}})},
       {"events", events},
       {"notEvaluated", unevaluated_records(store::count_unevaluated(session.db(), filter, latest_time))},
       {"sources", sources_health(session.db())}});
  return Value::map(std::move(members));
}

}  // namespace kw::api
