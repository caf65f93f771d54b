#include "ingest/decoder.hpp"

#include <utility>

#include "ingest/limits.hpp"
#include "ingest/record_reader.hpp"
#include "ingest/stream/source.hpp"

namespace kw::ingest {

struct Decoder::State {
  explicit State(std::string redaction_key) : reader(std::move(redaction_key)) {}

  // Decodes all that `raw` has. After an error, the rest of the input is ignored.
  void drain() {
    try {
      while (plain) {
        const size_t count = plain->read(splitter.space());
        if (count == 0) break;
        splitter.commit(count, chunk);
        read_chunk();
      }
    } catch (const InputError& error) {
      plain.reset();
      reader.quarantine_rest(error.what(), input, tally);
    }
    raw.bytes = {};
  }

  void read_chunk() {
    if (chunk.records.empty()) return;
    reader.read(chunk, chunk.records, input, tally);
    chunk.records.clear();
    chunk.owners.clear();
    chunk.bytes = chunk.held_by = 0;
  }

  RecordReader reader;
  RecordReader::Input input;
  MemorySource raw;
  std::unique_ptr<Source> plain;
  Splitter splitter;
  Chunk chunk;
  Tally tally;
};

Decoder::Decoder(std::string redaction_key) : state_(std::make_unique<State>(std::move(redaction_key))) {}
Decoder::~Decoder() = default;

void Decoder::start(Input input) {
  state_->input = {.source = std::move(input.source),
                   .place = std::move(input.place),
                   .cluster = std::move(input.cluster),
                   .overflow = std::move(input.overflow),
                   .overflow_bytes = delivery_bytes};
  state_->raw = {};
  state_->plain = plain_text(state_->raw);
}

void Decoder::feed(std::string_view bytes) {
  state_->raw.bytes = bytes;
  state_->drain();
}

void Decoder::finish() {
  state_->raw.is_last = true;
  state_->drain();
  state_->plain.reset();
  state_->splitter.finish(state_->chunk);
  state_->read_chunk();
  state_->input.overflow = nullptr;
}

Delivery Decoder::take() { return state_->reader.take(); }
size_t Decoder::ready_bytes() const { return state_->reader.ready_bytes(); }
Skipped Decoder::take_skipped() { return std::exchange(state_->tally.skipped, {}); }

void Decoder::reset() {
  state_->plain.reset();
  state_->input = {};
  state_->splitter = Splitter();
  state_->chunk = {};
  state_->tally = {};
  state_->reader.take();
}

}  // namespace kw::ingest
