#pragma once

#include <functional>
#include <vector>

#include "core/index.hpp"
#include "store/query/filter.hpp"
#include "store/sql.hpp"

// Finds callers and the actors behind them.
namespace kw::store {

struct KnownCaller {
  CallerSpan span;
  int64_t events = 0;
  std::string username;
  std::string key;  // Caller::key
};

// Every caller that was active in the filter's times and clusters and that one of its actors may have been behind.
// It errs on the side of more, so resolve each request's actor as well.
void for_each_caller(Connection& db, const Filter& filter, const std::function<void(const KnownCaller&)>& visit);

std::string actor_name(Connection& db, ActorId id);

struct UsedGrant {
  std::string reason;  // the authorizer's
  Time first = 0;
};

// What has allowed this user's writes, oldest first.
std::vector<UsedGrant> grants_used_by(Connection& db, std::string_view cluster, std::string_view username);

}  // namespace kw::store
