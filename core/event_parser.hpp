#pragma once

#include <memory>
#include <string_view>

#include "core/event.hpp"

namespace kw {

class EventFields;

// Picks an Event's fields out of parsed JSON. Use one a thread, and keep it: it remembers callers.
class EventParser {
 public:
  EventParser();
  ~EventParser();

  enum class Result : uint8_t {
    added,
    not_an_event,  // no auditID or no verb
    no_time,       // no readable stageTimestamp, requestReceivedTimestamp or timestamp
  };

  // Parses text that is laid out as an apiserver does it. A third of such an event says who called, in words that
  // repeat letter for letter, and those are parsed only the first time. Null for any other text, valid or not. The
  // result is for `add` with the same cluster and batch, and lasts until the next call.
  const EventFields* parse_native(std::string_view text, std::string_view cluster, EventBatch& batch);

  // Appends an event that is laid out like that and has no bodies, which is quicker still where it repeats an earlier
  // one (see event_forms.hpp). False, with nothing added, for any other text. The event's text is `text` itself.
  bool add_routine(std::string_view text, std::string_view cluster, EventBatch& batch);

  // Appends to `batch` the event that `fields` are the parse of. `text` must live as long as the batch.
  // Fields of the wrong type count as absent. To take an event back, pop it from `batch.events`.
  Result add(const EventFields& fields, std::string_view text, std::string_view cluster, EventBatch& batch);

  // Parses and appends an event that was accepted before. Throws Error if it is none.
  // The result lasts until the next call.
  const EventFields& add_stored(std::string_view text, std::string_view cluster, EventBatch& batch);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kw
