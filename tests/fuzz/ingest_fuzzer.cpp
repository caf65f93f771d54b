// Feeds any bytes through decompression, the splitter, the envelopes and redaction.

#include <cstdlib>
#include <string>
#include <tuple>

#include "core/event_parser.hpp"
#include "ingest/decoder.hpp"

namespace {

// What is stored must be one line that reads back as the same event.
void check(const kw::Delivery& delivery) {
  static kw::EventParser parser;
  kw::EventBatch again;
  for (const kw::Event& event : delivery.batch.events) {
    parser.add_stored(event.text, "", again);
    const auto key_fields = [](const kw::Event& each) {
      return std::tuple(each.verb, each.audit_id, each.time, each.name, each.base_version);
    };
    if (event.text.contains('\n') || key_fields(again.events.back()) != key_fields(event)) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static kw::ingest::Decoder decoder("key");
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const size_t piece = size % 3 == 0 ? 1 + size % 97 : size;
  decoder.start({.source = "fuzz", .overflow = check});
  for (size_t at = 0; at < size; at += piece) decoder.feed(input.substr(at, piece));
  decoder.finish();
  check(decoder.take());
  return 0;
}
