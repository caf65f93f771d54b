#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/delivery.hpp"
#include "core/event_fields.hpp"
#include "core/event_parser.hpp"
#include "ingest/envelopes/envelopes.hpp"
#include "ingest/split/splitter.hpp"

namespace kw::ingest {

// What an object's top-level members show.
struct Outline {
  explicit Outline(const EventFields& members);

  const EventFields& fields;
  bool is_event = false;
  bool has_shipper_fields = false;
  bool has_lost_body = false;
};

// An object that is an audit event.
struct FoundEvent {
  const Outline& outline;
  std::string_view text;         // of it on one line, if that is at hand
  const Chunk* chunk = nullptr;  // if `text` lies in it
  std::string_view cluster;
  std::optional<Time> logged_at;  // stands in for a time of its own
  std::string_view cut_cause;     // if it lost its end
};

// Gathers a delivery: strips what shippers added to each event, marks lost bodies, and redacts.
class Collector {
 public:
  explicit Collector(std::string redaction_key) : redaction_key_(std::move(redaction_key)) {}

  void expect(size_t events) { delivery_.batch.events.reserve(events); }

  // See EventParser::parse_native.
  const EventFields* parse_native(std::string_view text, std::string_view cluster) {
    return event_parser_.parse_native(text, cluster, delivery_.batch);
  }

  // Returns why the event is unusable, or "".
  std::string_view add(const FoundEvent& found);
  // The same for text that EventParser::add_routine takes; otherwise nothing. `chunk` is as in FoundEvent.
  std::optional<std::string_view> add_routine(std::string_view text, const Chunk* chunk, std::string_view cluster);
  void quarantine(Quarantined record);

  Delivery take();
  size_t ready_bytes() const { return ready_bytes_; }

 private:
  std::string_view keep(std::string_view text, const Chunk* chunk);
  std::string_view write_native_fields(element root);
  // Each of these returns what `add` does.
  std::string_view add_unredacted(const FoundEvent& found);
  std::string_view add_text(std::string_view text, std::string_view cluster);
  std::string_view add_parsed(const EventFields& fields, std::string_view text, std::string_view cluster);
  std::string_view add_without_bodies(std::string_view text, std::string_view cluster);
  std::string_view redact_last(std::string_view cluster);

  std::string redaction_key_;
  EventParser event_parser_;
  JsonWriter writer_;
  Delivery delivery_;

  size_t ready_bytes_ = 0;
  uint64_t unlisted_ = 0;
};

}  // namespace kw::ingest
