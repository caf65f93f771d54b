#pragma once

#include <functional>
#include <memory>
#include <string>

#include "analyzers/history/history.hpp"
#include "analyzers/identity/resolver.hpp"
#include "api/query/backend.hpp"
#include "store/reader.hpp"

namespace kw::api {

// One query's view of the database, as it stood when this was made. One thread at a time.
class Session {
 public:
  // Work throws store::TimedOut once the backend's time limit has passed.
  explicit Session(Backend backend);

  store::Reader& reader() { return reader_; }
  store::Connection& db() { return reader_.db(); }
  analyzers::History& history() { return history_; }
  analyzers::Resolver& resolver() { return resolver_; }
  const rules::RuleSet& rules();

  // Who was behind a request. The reference lasts until the next call.
  const Actor& actor_of(const Event& event);

 private:
  static constexpr size_t remembered_callers = 8192;

  Backend backend_;
  store::Reader reader_;
  analyzers::History history_{reader_};
  analyzers::Resolver resolver_;
  std::shared_ptr<const rules::RuleSet> rules_;
  Cache<std::string, CallerId> caller_ids_{remembered_callers};
};

}  // namespace kw::api
