#include <absl/container/node_hash_map.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "core/bytes.hpp"
#include "core/hash.hpp"
#include "store/block.hpp"
#include "store/block_filter.hpp"
#include "store/byte_buffer.hpp"
#include "store/compression.hpp"
#include "store/varint.hpp"

namespace kw::store {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t uuid_length = 36;
// Longer runs rarely repeat whole, so they go to zstd without a look-up.
constexpr size_t max_piece_bytes = 2048;
// Reading one event decompresses one frame of bodies. Smaller frames are quicker to read, and compress worse.
constexpr size_t body_frame_bytes = 1 << 20;

constexpr std::array<int8_t, 256> hex_values = [] {
  std::array<int8_t, 256> values{};
  values.fill(-1);
  for (int8_t value = 0; value < 16; ++value) values["0123456789abcdef"[value]] = value;
  return values;
}();

// Cuts events where the apiserver's field order makes the parts repeat from one event to the next: who called, what
// for, and the annotations. Storing a reference to such a piece is several times cheaper than compressing it again.
// The cuts are only guesses from the text: a wrong one costs space, never content.
class Packer {
 public:
  std::string pack(std::span<const Event> events) {
    for (const Event& event : events) {
      add_event(event);
      put_varint(steps_, end_of_event);
      if (bodies_.size() >= body_frame_bytes || &event == &events.back()) {
        append_compressed(bodies_.view(), body_frames_);
        bodies_.clear();
      }
    }
    std::string data;
    put_varint(data, ids_.size());
    data += ids_.view();
    put_varint(data, steps_.size());
    steps_ += piece_text_.view();
    append_compressed(steps_.view(), data);
    data += body_frames_.view();

    pieces_.clear();
    habits_.clear();
    latest_ = nullptr;
    for (ByteBuffer* stream : {&steps_, &ids_, &piece_text_, &body_frames_}) stream->clear();
    return data;
  }

 private:
  struct Piece {
    uint32_t start = 0;  // in the piece stream
    uint32_t length = 0;
    uint32_t number = 0;
  };

  // The pieces of a caller's last event of a kind, which the next one mostly repeats. Trying them spares a search and a
  // hash.
  struct Habits {
    Piece cluster, type, request, user, object, api_version, object_end, status, time_key, stage_key, annotations;
  };

  // New habits start as those of the event before, with which they share the fixed parts at least.
  Habits& habits_of(const Event& event) {
    const auto kind = event.resource.size() << 4 | static_cast<size_t>(event.verb);
    const auto [known, is_new] = habits_.try_emplace(reinterpret_cast<uintptr_t>(event.caller) << 12 ^ kind);
    if (is_new && latest_ != nullptr) known->second = *latest_;
    return *(latest_ = &known->second);
  }

  [[gnu::flatten]] void add_event(const Event& event) {
    Habits& last = habits_of(event);
    rest_ = event.caller->cluster;
    repeat_or_add_rest(last.cluster);

    rest_ = event.text;
    cut_after(R"(D":")", last.type);
    add_uuid();
    cut_after(R"({"username")", last.request);
    cut_after(R"(Ref":{)", last.user);
    // The resourceVersion never repeats, so it is kept out of the piece that names the object.
    if (!event.base_version.empty() && cut_after(R"(Version":")", last.object))
      cut_after(R"(Version":")", last.api_version);
    cut_after(R"(Status":{)", last.object_end);
    if (event.has_request_body || event.has_response_body) {
      cut_after(R"(Object":)", last.status);
      add_body(std::min(rfind_received_key(), rest_.size()));
    }
    if (cut_after(received_key, last.time_key)) add_timestamp(event.time);
    if (rest_.starts_with(stage_key) && cut_after(stage_key, last.stage_key)) add_timestamp(event.time);
    if (rest_.size() > max_piece_bytes) return add_body(rest_.size());
    repeat_or_add_rest(last.annotations);
  }

  void repeat_or_add_rest(Piece& last) {
    if (rest_.size() != last.length || !repeat(last)) last = add_piece(rest_.size());
  }

  size_t rfind_received_key() const {
    for (size_t end = rest_.size(); const void* found = memrchr(rest_.data(), received_key.front(), end);) {
      end = static_cast<const char*>(found) - rest_.data();
      if (rest_.substr(end).starts_with(received_key)) return end;
    }
    return npos;
  }

  std::string_view take(size_t length) { return take_bytes(rest_, length); }

  // Makes a piece of the text up to and with the landmark, if that is near.
  bool cut_after(std::string_view landmark, Piece& last) {
    if (repeat(last)) return true;
    const size_t found = find_word(rest_.substr(0, max_piece_bytes), landmark);
    if (found != npos) last = add_piece(found + landmark.size());
    return found != npos;
  }

  bool comes_next(const Piece& piece) const {
    return rest_.size() >= piece.length &&
           std::memcmp(rest_.data(), &piece_text_.view()[piece.start], piece.length) == 0;
  }

  bool repeat(const Piece& piece) {
    if (piece.length == 0 || !comes_next(piece)) return false;
    put_varint(steps_, first_piece + piece.number);
    rest_.remove_prefix(piece.length);
    return true;
  }

  Piece add_piece(size_t length) {
    uint16_t& slot = last_piece_by_hash_[quick_hash(rest_.substr(0, length)) % last_piece_by_hash_.size()];
    if (slot < pieces_.size() && pieces_[slot].length == length && repeat(pieces_[slot])) return pieces_[slot];
    const Piece piece{static_cast<uint32_t>(piece_text_.size()), static_cast<uint32_t>(length),
                      static_cast<uint32_t>(pieces_.size())};
    put_varint(steps_, new_piece);
    put_varint(steps_, length);
    piece_text_ += take(length);
    pieces_.push_back(piece);
    slot = static_cast<uint16_t>(piece.number);
    return piece;
  }

  void add_body(size_t length) {
    put_varint(steps_, body);
    put_varint(steps_, length);
    bodies_ += take(length);
  }

  void add_uuid() {
    if (rest_.size() < uuid_length || rest_[8] != '-' || rest_[13] != '-' || rest_[18] != '-' || rest_[23] != '-')
      return;
    constexpr std::array<uint8_t, 16> places = {0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34};
    uint64_t halves[2] = {};
    int invalid = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < places.size(); ++i) {
      const int byte = hex_values[static_cast<uint8_t>(rest_[places[i]])] * 16 |
                       hex_values[static_cast<uint8_t>(rest_[places[i] + 1])];
      invalid |= byte;
      halves[i / 8] |= static_cast<uint64_t>(byte) << i % 8 * 8;
    }
    if (invalid < 0) return;
    put_varint(steps_, uuid);
    for (const uint64_t half : halves) std::memcpy(ids_.extend(sizeof half), &half, sizeof half);
    take(uuid_length);
  }

  // Takes only text that format_time gives back exactly.
  void add_timestamp(Time event_time) {
    const std::string_view text = rest_.substr(0, formatted_time_length);
    if (text.size() != formatted_time_length || text[10] != 'T' || text[17] > '5' || text.back() != 'Z') return;
    const auto time = parse_time(text);
    if (!time) return;
    put_varint(steps_, timestamp);
    put_signed(steps_, event_time - *time);
    take(formatted_time_length);
  }

  template <class Buffer>
  static void append_compressed(std::string_view stream, Buffer& out) {
    const std::string_view frame = compress(stream);
    put_varint(out, frame.size());
    out += frame;
  }

  static constexpr std::string_view received_key = R"(ReceivedTimestamp":")";
  static constexpr std::string_view stage_key = R"(","stageTimestamp":")";

  std::string_view rest_;  // of the event being cut
  std::vector<Piece> pieces_;
  // Small enough to stay in the core's cache. A stale or overwritten entry only makes a piece be stored again.
  std::array<uint16_t, 1 << 15> last_piece_by_hash_{};
  absl::node_hash_map<uintptr_t, Habits> habits_;
  Habits* latest_ = nullptr;
  ByteBuffer steps_, ids_, piece_text_, bodies_, body_frames_;
};

}  // namespace

PackedBlock pack_block(std::span<const Event> events) {
  // A packer that threw is left half full, so it is kept only after success.
  thread_local std::unique_ptr<Packer> idle;
  auto packer = idle ? std::move(idle) : std::make_unique<Packer>();
  PackedBlock block{.events = std::ssize(events),
                    .first_time = latest_time,
                    .last_time = earliest_time,
                    .filter = build_filter(events),
                    .data = packer->pack(events)};
  idle = std::move(packer);

  Time previous = 0;
  ByteBuffer directory;
  for (const Event& event : events) {
    block.first_time = std::min(block.first_time, event.time);
    block.last_time = std::max(block.last_time, event.time);
    block.text_bytes += std::ssize(event.text);
    put_signed(directory, event.time - std::exchange(previous, event.time));
    std::memcpy(directory.extend(sizeof event.id_key), &event.id_key, sizeof event.id_key);
  }
  block.directory = directory.view();
  block.digest = block_digest(block);
  return block;
}

}  // namespace kw::store
