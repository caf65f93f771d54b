#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <vector>

#include "api/query/session.hpp"
#include "api/report/framework.hpp"
#include "store/query/violations.hpp"

namespace kw::api {

// One request or violation that a figure counts.
struct Sighting {
  Time time = 0;
  RowId row = 0;
  Value record;
  bool hides_change = false;  // a write that was logged without bodies
};

Sighting sighting_of(Session& session, const store::Violation& violation);

// The record with its `detail`, which takes opening the event.
Value evidence_of(Session& session, const Sighting& sighting);

// Finds the requests of each topic among the archive's events, so that the figures rest on what the hash chain covers.
class TopicFinder {
 public:
  using Visit = std::function<void(size_t topic, const Sighting&)>;

  TopicFinder(Session& session, const std::vector<Topic>& topics, Visit visit)
      : session_(session), topics_(topics), visit_(std::move(visit)) {}

  void search(const store::ParsedBlock& block, const std::vector<uint32_t>& indexes);

 private:
  void search(Seq seq, const Event& event, const Actor& actor, analyzers::Standing standing);
  void select_topics(const Event& event, const Actor& actor, const rules::Target& target, size_t item);
  bool is_second_stage(const Event& event);

  Session& session_;
  const std::vector<Topic>& topics_;
  Visit visit_;
  // For each long request of which one stage was seen: +1 for its start, -1 for its end.
  absl::flat_hash_map<uint64_t, int> unpaired_;
  std::vector<size_t> selected_;
  ObjectKey key_;
};

}  // namespace kw::api
