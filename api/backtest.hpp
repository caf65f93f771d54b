#pragma once

#include <memory>
#include <string>
#include <vector>

#include "analyzers/admission/policy.hpp"
#include "analyzers/identity/identities.hpp"
#include "store/selection.hpp"

namespace kw::api {

using Policies = std::vector<std::shared_ptr<admission::Policy>>;

// Replays the selected writes, and the objects that stood at the end of them, through policies, on all cores. Gives one
// report for each policy, whose lists hold at most `limit` entries (0 is all). Changes nothing in the database.
List backtest(const std::string& db, const Policies& policies, const analyzers::Identities& identities,
              store::Selection selection, size_t limit);

}  // namespace kw::api
