#include "api/query/session.hpp"

namespace kw::api {

Session::Session(Backend backend)
    : backend_(std::move(backend)), reader_(backend_.db), resolver_(reader_, *backend_.identities) {
  if (backend_.time_limit > 0) db().set_deadline(now() + backend_.time_limit);
}

const rules::RuleSet& Session::rules() {
  if (!rules_) rules_ = backend_.rules();
  return *rules_;
}

const Actor& Session::actor_of(const Event& event) {
  const Caller& caller = *event.caller;
  const CallerId id = caller_ids_.get(caller.key, [&] {
    const auto known = reader_.find_caller(caller);
    if (!known) throw Error("database {} lacks an event's caller; run `kubewitness reanalyze`", backend_.db);
    return *known;
  });
  return resolver_.resolve(id, caller, event.time, event.field_manager).actor;
}

}  // namespace kw::api
