#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/delivery.hpp"
#include "ingest/options.hpp"

namespace kw::ingest {

// Turns bytes that arrive piece by piece, in any form that `read_files` takes, into redacted events.
// For each input (a request's body, a Kafka message) call `start`, `feed` any number of times, and `finish`.
// Bad input never throws: it is quarantined. Use it from one thread at a time, and reuse it.
class Decoder {
 public:
  // Gets what is ready each time that reaches `delivery_bytes`, from within `feed` or `finish`.
  // Memory stays bounded if it blocks or drops. If it throws, `reset` the decoder.
  using Overflow = std::function<void(Delivery)>;

  struct Input {
    std::string source;   // for Quarantined::source
    std::string place;    // leads Quarantined::place, such as "offset 12"; may be empty
    std::string cluster;  // if empty: the envelope's cluster, or else "default"
    Overflow overflow;
  };

  explicit Decoder(std::string redaction_key);
  ~Decoder();

  // What earlier inputs left ready stays ready, so many small messages can share a delivery.
  void start(Input input);
  void feed(std::string_view bytes);
  void finish();

  // The events and quarantined records that are ready. Call it at any time, and after the last `finish`.
  Delivery take();
  size_t ready_bytes() const;

  // What was no audit event, since the last call.
  Skipped take_skipped();

  // Drops an unfinished input and whatever is ready.
  void reset();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kw::ingest
