#pragma once

#include <absl/container/flat_hash_set.h>

#include <functional>
#include <string>
#include <vector>

#include "api/query/session.hpp"
#include "store/query/filter.hpp"

namespace kw::api {

// A stored event that outlives its block.
struct FoundEvent {
  Seq seq = 0;
  Time time = 0;
  std::string cluster;
  std::string text;
};

// Tests the archive's events against a filter, in two steps: what the event alone decides, and what takes the index.
class EventSearch {
 public:
  // An `audit_id` of "" stands for any.
  EventSearch(Session& session, store::Filter filter, std::string audit_id = "");

  // The blocks that may hold a match, in stored order.
  const store::BlockQuery& blocks() const { return blocks_; }

  // These need no parsed event.
  bool covers(Time time) const { return time >= blocks_.since && time <= blocks_.until; }
  bool names_actors() const { return !filter_.actors.empty(); }
  bool may_be_by_actor(const store::Block& block, size_t index) const;

  // From any thread.
  bool may_match(Seq seq, const Event& event) const;
  // From the session's thread, for an event that may match.
  bool matches(Seq seq, const Event& event);

 private:
  void narrow_to_actors();
  void narrow_to_violations();

  Session& session_;
  store::Filter filter_;
  store::BlockQuery blocks_;
  absl::flat_hash_set<Seq> violating_;
  absl::flat_hash_set<uint64_t> usernames_;  // the hashes of those that the actors have used
};

// Every stage of every request with this audit ID, oldest first. Callers choose their IDs, so requests may share one.
std::vector<FoundEvent> events_with_id(Session& session, const std::string& audit_id, Time since = earliest_time,
                                       Time until = latest_time);

// The name comes from the response where the request had none, as with generateName.
store::Place place_of(const Event& event);

// Empty before the request has an answer.
std::optional<Outcome> outcome_of(Session& session, Seq seq, const Event& event);

// The event in the vocabulary of edits: who, what and how it ended, without bodies.
Value event_summary(Session& session, const FoundEvent& found);

}  // namespace kw::api
