#pragma once

#include <memory>
#include <string>
#include <vector>

#include "api/query/listing.hpp"
#include "api/query/session.hpp"
#include "core/event_parser.hpp"

namespace kw::api {

// Those of an audit event, and those of its summary.
const Fields& event_fields();

// What a list's expressions need of an event.
struct EventNeeds {
  explicit EventNeeds(const std::vector<cel::Mention>& mentions);

  bool index = false;  // they may only be evaluated on the session's thread
  bool whole_event = false;
  std::vector<std::string> event_keys;  // otherwise, all that they read of `event`
};

// Converts only the parts of an event that expressions ask for. One thread uses it, for event after event.
class EventCandidate final : public Candidate {
 public:
  EventCandidate(Session& session, const EventNeeds& needs);
  ~EventCandidate() override;

  // `fields` are those that `event` was made from, where they are still at hand.
  void turn_to(Seq seq, const Event& event, const EventFields* fields);

 private:
  Value field(std::string_view name) override;
  Value member(std::string_view key);

  struct Document;

  Session& session_;
  const EventNeeds& needs_;
  std::unique_ptr<Document> document_;
  Seq seq_ = 0;
  const Event* event_ = nullptr;
  const EventFields* fields_ = nullptr;
};

}  // namespace kw::api
