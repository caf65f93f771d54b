#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "core/delivery.hpp"
#include "ingest/split/splitter.hpp"
#include "ingest/tally.hpp"

namespace kw::ingest {

// Turns the splitter's records into events, through any envelopes. Use one a thread, and keep it.
class RecordReader {
 public:
  struct Input {
    std::string source;
    std::string place;    // leads each record's own
    std::string cluster;  // overrides the envelope's
    // Gets what is ready whenever that reaches `overflow_bytes`, if it is set.
    std::function<void(Delivery)> overflow;
    size_t overflow_bytes = 0;
    // Nothing in it has looked like JSON, so a line of text is no damaged event.
    bool is_prose = false;
  };

  explicit RecordReader(std::string redaction_key);
  ~RecordReader();

  // Makes room for about this many events.
  void expect(size_t events);
  // `records` are some of those in `chunk`.
  void read(const Chunk& chunk, std::span<const Record> records, const Input& input, Tally& tally);
  // Notes that the input could not be read to its end.
  void quarantine_rest(std::string_view cause, const Input& input, Tally& tally);

  Delivery take();
  size_t ready_bytes() const;

 private:
  class Unwrapper;
  std::unique_ptr<Unwrapper> unwrapper_;
};

}  // namespace kw::ingest
