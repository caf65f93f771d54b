#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/event.hpp"

// How sources hand events to whatever keeps them.
namespace kw {

// Input that could not be read as an event.
struct Quarantined {
  std::string source;  // a path, "webhook" or "kafka:TOPIC/PARTITION"
  std::string place;   // such as "line 12"
  std::string cause;
  uint64_t length = 0;
  std::optional<std::string> text;  // only where it is known to hold no secret
};

// Input that a source knows it will never get, such as offsets that the broker trimmed.
struct SourceGap {
  std::string source;
  std::string description;
};

// Where a source resumes. Only the source reads `position`.
struct SourcePosition {
  std::string source;
  std::string position;
};

struct Receipt {
  size_t stored = 0;
  size_t duplicates = 0;
  std::string error;  // empty once the delivery is durable; otherwise none of it was kept
};

// Who waits for a delivery, from the most patient on.
enum class Urgency : uint8_t {
  bulk,     // nobody: more is coming at once
  batched,  // a sender that goes on meanwhile, so a short wait for company costs it nothing
  prompt,   // someone who is held up until it is durable
};

struct PackedBlock;

// Everything in one delivery becomes durable together, or none of it does.
struct Delivery {
  EventBatch batch;
  std::vector<Quarantined> quarantined;
  std::vector<SourceGap> gaps;
  std::vector<SourcePosition> positions;
  // Called once, on the sink's thread. It must not block.
  std::function<void(const Receipt&)> done;
  Urgency urgency = Urgency::prompt;
  // Deliveries that share this flag form a sequence: when one fails the sink sets it and fails all later ones,
  // so that a stored position never passes a lost event. To carry on, rewind and take a new flag.
  std::shared_ptr<bool> broken;
  std::shared_ptr<const PackedBlock> packed;  // set by Sink::prepare
};

// Thread-safe.
class Sink {
 public:
  virtual ~Sink() = default;

  // Does the sink's share of the CPU work (compression) on the calling thread. Call it before `enqueue`.
  virtual void prepare(Delivery& delivery) = 0;

  // Deliveries commit in the order of these calls. Blocks while the queue is full.
  virtual void enqueue(Delivery delivery) = 0;

  // The position last committed for `source`.
  virtual std::optional<std::string> position(const std::string& source) = 0;
};

}  // namespace kw
