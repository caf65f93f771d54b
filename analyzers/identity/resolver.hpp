#pragma once

#include <string_view>
#include <utility>

#include "analyzers/identity/identities.hpp"
#include "core/cache.hpp"
#include "core/index.hpp"

namespace kw::analyzers {

// How long after a person opens a shell in a pod its token may be in their hands.
constexpr Duration shell_reach = one_hour;

// What selects rules for an actor, beside its origin. See rules::Target.
struct Standing {
  bool claims_automation = false;
  bool control_plane = false;
};

Standing standing_of(const Actor& actor);

// Finds who is really behind a request. docs/classification.md gives the order of the tests.
class Resolver {
 public:
  struct Resolved {
    Actor actor;
    Standing standing;
    ActorId id = 0;  // free for the caller of `resolve` to fill in; it is kept with this answer
    // The answer holds in [from, until).
    Time from = earliest_time;
    Time until = latest_time;
  };

  Resolver(Past& past, const Identities& identities) : past_(past), identities_(identities) {}

  // The reference lasts until the next call.
  Resolved& resolve(CallerId id, const Caller& caller, Time time, std::string_view field_manager = {});

  // Call it when a token or shell was added to the past.
  void forget() { answers_.clear(); }

  const Identities& identities() const { return identities_; }

 private:
  static constexpr size_t remembered_callers = 8192;

  Past& past_;
  const Identities& identities_;
  Cache<std::pair<CallerId, bool>, Resolved> answers_{remembered_callers};
};

}  // namespace kw::analyzers
