#include "api/report/figure.hpp"

#include <algorithm>

#include "api/render/prose.hpp"
#include "core/json.hpp"
#include "store/query/coverage.hpp"

namespace kw::api {
namespace {

constexpr int64_t max_steps = 93;  // a quarter, by day
constexpr size_t max_listed_actors = 10;

// By audit ID and not by place in the archive, so that the order of ingest does not matter.
bool is_newer(const Sighting& one, const Sighting& other) {
  const auto key = [](const Sighting& each) {
    return std::tuple(each.time, each.record["auditID"].as_string(), item_of(each.row), each.record["id"].as_string());
  };
  return one.time != other.time ? one.time > other.time : key(one) > key(other);
}

}  // namespace

std::string_view name_of(Status status) {
  return status == Status::observed ? "observed" : status == Status::not_covered ? "not covered" : "none observed";
}

Timeline::Timeline(Session& session, const Scope& scope) {
  const store::Extent held = store::held_extent(session.db(), scope.filter);
  if (held.events == 0) return;
  const Time first = std::max(held.first, scope.filter.since), last = std::min(held.last, scope.filter.until);
  for (const Duration each :
       {one_second, 10 * one_second, one_minute, 10 * one_minute, one_hour, 6 * one_hour, one_day}) {
    step = each;
    if (last / step - first / step < max_steps) break;
  }
  while (last / step - first / step >= max_steps) step += step < 7 * one_day ? 6 * one_day : step;
  start = first / step * step;
  steps = (last - start) / step + 1;
}

void Figure::add(const Sighting& sighting) {
  const Value& record = sighting.record;
  ++count_;
  hidden_changes_ += sighting.hides_change ? 1 : 0;
  ++actors_[record["actor"].is_null() ? "(unknown)" : to_text(record["actor"]["name"])];
  if (timeline_.steps > 0 && sighting.time >= timeline_.start) {
    const auto step = static_cast<size_t>((sighting.time - timeline_.start) / timeline_.step);
    if (step < steps_.size()) ++steps_[step];
  }
  if (const Value* severity = record.find("severity")) {
    severity_ = std::max(severity_.value_or(Severity::info), parse_severity(severity->as_string()));
    open_ += record["triage"]["state"].as_string() == "open" ? 1 : 0;
  }
  newest_.push_back(sighting);
  std::ranges::push_heap(newest_, is_newer);
  if (newest_.size() <= limit_) return;
  std::ranges::pop_heap(newest_, is_newer);
  newest_.pop_back();
}

Value Figure::actors() const {
  std::vector<std::pair<int64_t, std::string_view>> ranked;
  ranked.reserve(actors_.size());
  for (const auto& [name, count] : actors_) ranked.emplace_back(-count, name);
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), max_listed_actors));
  List actors;
  for (const auto& [count, name] : ranked) actors.push_back(Value::map({{"name", name}, {"count", -count}}));
  return Value::list(std::move(actors));
}

Value Figure::record(Session& session) const {
  std::vector<Sighting> sorted = newest_;
  std::ranges::sort(sorted, is_newer);
  List evidence;
  for (const Sighting& sighting : sorted) evidence.push_back(evidence_of(session, sighting));
  std::vector<std::string> limits = limits_;
  if (hidden_changes_ > 0) {
    limits.push_back(fmt::format("The log does not show what {} of them changed.", with_commas(hidden_changes_)));
  }
  const Value record = heading_.with("count", count_)
                           .with("status", name_of(status()))
                           .with("limits", Value::strings(limits))
                           .with("timeline", Value::list({steps_.begin(), steps_.end()}))
                           .with("actorCount", actors_.size())
                           .with("actors", actors())
                           .with("evidence", Value::list(std::move(evidence)));
  return severity_ ? record.with("severity", name_of(*severity_)).with("open", open_) : record;
}

}  // namespace kw::api
