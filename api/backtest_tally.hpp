#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>

#include "analyzers/admission/policy.hpp"
#include "analyzers/row_facts.hpp"

namespace kw::api {

// What one policy made of a backtest, in memory that does not grow with the number of refusals.
class BacktestTally {
 public:
  // What is asked of an object that exists: whether it could be written back unchanged, and whether made anew.
  enum class Question : uint8_t { update, create };

  // Lists keep `limit` entries; 0 keeps all.
  explicit BacktestTally(size_t limit) : limit_(limit) {}

  void add_write(analyzers::RowFacts& write, Time time, const rules::Verdict& verdict);
  void add_object(const ObjectKey& key, Question question, const rules::Verdict& verdict);

  // docs/admission-policies.md gives the fields.
  Value report(const admission::Policy& policy) const;

 private:
  // A count, and the first few records in some order.
  template <class Order>
  struct Listing {
    int64_t count = 0;
    std::multimap<Order, Value> first;
  };
  using Newest = std::tuple<Time, std::string, ObjectKey>;  // the time is negated

  template <class Order>
  void add(Listing<Order>& listing, Order order, Value record) const;

  size_t limit_;
  int64_t writes_ = 0;
  Listing<Newest> refused_;
  Listing<ObjectKey> uneditable_, unrepeatable_;
  std::map<std::tuple<std::string, Origin>, int64_t> refused_by_actor_;
  std::map<std::tuple<std::string, std::string>, int64_t> unevaluated_;  // by subject and reason
};

}  // namespace kw::api
