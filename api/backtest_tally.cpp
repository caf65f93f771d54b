#include "api/backtest_tally.hpp"

#include <algorithm>

namespace kw::api {
namespace {

// Reasons can quote the data, so there may be no end of them.
constexpr size_t max_reasons = 50;

template <class Listing>
Value to_value(const Listing& listing) {
  List items;
  for (const auto& [order, record] : listing.first) items.push_back(record);
  return Value::map({{"count", listing.count}, {"items", Value::list(std::move(items))}});
}

Value largest_first(List entries) {
  std::ranges::stable_sort(entries, std::greater(), [](const Value& entry) { return entry["count"].as_int(); });
  return Value::list(std::move(entries));
}

template <class Counts>
void count_reasons(Counts& counts, const std::string& subject, const rules::Verdict& verdict) {
  for (const rules::Unevaluated& entry : verdict.unevaluated) {
    const bool has_room = counts.size() < max_reasons || counts.contains({subject, entry.reason});
    ++counts[{subject, has_room ? entry.reason : "other reasons"}];
  }
}

}  // namespace

template <class Order>
void BacktestTally::add(Listing<Order>& listing, Order order, Value record) const {
  ++listing.count;
  listing.first.emplace(std::move(order), std::move(record));
  if (limit_ > 0 && listing.first.size() > limit_) listing.first.erase(std::prev(listing.first.end()));
}

void BacktestTally::add_write(analyzers::RowFacts& write, Time time, const rules::Verdict& verdict) {
  ++writes_;
  count_reasons(unevaluated_, "write", verdict);
  if (verdict.findings.empty()) return;
  const rules::Finding& finding = verdict.findings.front();
  const rules::Target target = write.target();
  const Origin origin = target.origin.value();
  const Value actor = write.actor(), audit_id = write.event()["auditID"];
  ++refused_by_actor_[{std::string(actor["name"].as_string()), origin}];
  Members record = {{"actor", actor},
                    {"auditID", audit_id},
                    {"cluster", target.cluster},
                    {"message", finding.message},
                    {"object", kw::to_value(write.key())},
                    {"origin", name_of(origin)},
                    {"outcome", name_of(target.outcome)},
                    {"rule", finding.rule},
                    {"severity", name_of(finding.severity)},
                    {"time", format_time(time)},
                    {"verb", name_of(target.verb)}};
  if (!target.subresource.empty()) record.push_back({"subresource", target.subresource});
  add(refused_, Newest(-time, audit_id.as_string(), write.key()), Value::map(std::move(record)));
}

void BacktestTally::add_object(const ObjectKey& key, Question question, const rules::Verdict& verdict) {
  count_reasons(unevaluated_, "object", verdict);
  if (verdict.findings.empty()) return;
  const Value record = Value::map(
      {{"cluster", key.cluster}, {"message", verdict.findings.front().message}, {"object", kw::to_value(key)}});
  add(question == Question::update ? uneditable_ : unrepeatable_, key, record);
}

Value BacktestTally::report(const admission::Policy& policy) const {
  List actors, reasons;
  std::map<Origin, int64_t> origins = {{Origin::controller, 0}, {Origin::automation, 0}, {Origin::manual, 0}};
  for (const auto& [who, count] : refused_by_actor_) {
    const auto& [name, origin] = who;
    actors.push_back(Value::map({{"count", count}, {"name", name}, {"origin", name_of(origin)}}));
    origins[origin] += count;
  }
  Members by_origin;
  for (const auto& [origin, count] : origins) by_origin.push_back({std::string(name_of(origin)), count});
  for (const auto& [what, count] : unevaluated_) {
    reasons.push_back(Value::map({{"count", count}, {"of", std::get<0>(what)}, {"reason", std::get<1>(what)}}));
  }
  const Value refused =
      to_value(refused_).with("byActor", largest_first(std::move(actors))).with("byOrigin", Value::map(by_origin));
  return Value::map({{"bound", policy.is_bound()},
                     {"notEvaluated", largest_first(std::move(reasons))},
                     {"policy", policy.info.id},
                     {"refused", refused},
                     {"uneditable", to_value(uneditable_)},
                     {"unrepeatable", to_value(unrepeatable_)},
                     {"writes", writes_}});
}

}  // namespace kw::api
