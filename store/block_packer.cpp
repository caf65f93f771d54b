#include <absl/container/flat_hash_map.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <memory>

#include "core/hash.hpp"
#include "store/block.hpp"
#include "store/block_filter.hpp"
#include "store/varint.hpp"

namespace kw::store {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t uuid_length = 36;
// Longer runs rarely repeat whole, so they go to zstd without a look-up.
constexpr size_t max_piece_bytes = 2048;
// Buffers that an unusually large block has grown past this are given back.
constexpr size_t max_kept_bytes = 8 << 20;

constexpr std::array<int8_t, 256> hex_values = [] {
  std::array<int8_t, 256> values{};
  values.fill(-1);
  for (int8_t value = 0; value < 16; ++value) values["0123456789abcdef"[value]] = value;
  return values;
}();

struct PieceHash {
  size_t operator()(std::string_view piece) const { return quick_hash(piece); }
};

// Cuts events where the apiserver's field order makes the parts repeat from one event to the next: who called, what
// for, and the annotations. Storing a reference to such a piece is several times cheaper than compressing it again.
// The cuts are only guesses from the text: a wrong one costs space, never content.
class Packer {
 public:
  std::string pack(std::span<const Event> events) {
    for (const Event& event : events) {
      add_piece(event.caller->cluster);
      add_event(event);
      put_varint(steps_, end_of_event);
    }
    std::string data;
    put_varint(data, ids_.size());
    data += ids_;
    put_varint(data, steps_.size());
    steps_ += piece_text_;
    append_compressed(steps_, data);
    append_compressed(bodies_, data);

    pieces_.erase(pieces_.begin(), pieces_.end());
    for (std::string* stream : {&steps_, &ids_, &piece_text_, &bodies_, &compressed_}) {
      if (stream != &compressed_) stream->clear();
      if (stream->capacity() > max_kept_bytes) std::string().swap(*stream);
    }
    return data;
  }

 private:
  void add_event(const Event& event) {
    rest_ = event.text;
    // Each search is for text that starts with a rare letter, which memchr finds at once.
    if (const size_t id = find_near(R"(D":")", 128); id != npos) {
      cut(id + 4);
      add_uuid();
    }
    cut(find_near(R"({"username")", max_piece_bytes));
    cut(find_near(R"(Ref":{)", max_piece_bytes));
    cut(find_near(R"(Status":{)", max_piece_bytes));

    const size_t received = rest_.rfind(received_key);
    if (received == npos) return add_body(rest_.size());
    if (event.has_request_body || event.has_response_body) {
      cut(std::min(find_near(R"(Object":)", max_piece_bytes), received));
      add_body(rest_.rfind(received_key));
    }
    cut(rest_.rfind(received_key) + received_key.size());
    add_timestamp(event.time);
    if (rest_.starts_with(stage_key)) {
      cut(stage_key.size());
      add_timestamp(event.time);
    }
    cut(rest_.size());
  }

  size_t find_near(std::string_view needle, size_t reach) const { return rest_.substr(0, reach).find(needle); }

  std::string_view take(size_t length) { return take_bytes(rest_, length); }

  void cut(size_t length) {
    if (length == npos || length == 0) return;
    length > max_piece_bytes ? add_body(length) : add_piece(take(length));
  }

  void add_piece(std::string_view piece) {
    const auto [entry, is_new] = pieces_.try_emplace(piece, pieces_.size());
    if (!is_new) return put_varint(steps_, first_piece + entry->second);
    put_varint(steps_, new_piece);
    put_varint(steps_, piece.size());
    piece_text_ += piece;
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
    std::array<char, 16> bytes{};
    bool valid = true;
    for (size_t i = 0; i < places.size(); ++i) {
      const int8_t high = hex_values[static_cast<uint8_t>(rest_[places[i]])];
      const int8_t low = hex_values[static_cast<uint8_t>(rest_[places[i] + 1])];
      valid &= (high | low) >= 0;
      bytes[i] = static_cast<char>(high * 16 + low);
    }
    if (!valid) return;
    put_varint(steps_, uuid);
    ids_.append(bytes.data(), bytes.size());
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

  void append_compressed(std::string_view stream, std::string& out) {
    if (compressed_.size() < ZSTD_compressBound(stream.size())) compressed_.resize(ZSTD_compressBound(stream.size()));
    ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_windowLog, 22);
    const size_t size =
        ZSTD_compress2(zstd_.get(), compressed_.data(), compressed_.size(), stream.data(), stream.size());
    if (ZSTD_isError(size) != 0) throw Error("cannot compress a block: {}", ZSTD_getErrorName(size));
    put_varint(out, size);
    out.append(compressed_, 0, size);
  }

  static constexpr std::string_view received_key = R"(ReceivedTimestamp":")";
  static constexpr std::string_view stage_key = R"(","stageTimestamp":")";

  std::string_view rest_;  // of the event being cut
  absl::flat_hash_map<std::string_view, uint32_t, PieceHash, std::equal_to<>> pieces_;
  std::string steps_, ids_, piece_text_, bodies_, compressed_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd_{ZSTD_createCCtx(), ZSTD_freeCCtx};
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
  for (const Event& event : events) {
    block.first_time = std::min(block.first_time, event.time);
    block.last_time = std::max(block.last_time, event.time);
    block.text_bytes += std::ssize(event.text);
    put_signed(block.directory, event.time - std::exchange(previous, event.time));
    const uint16_t key = audit_id_key(event.audit_id);
    block.directory.append({static_cast<char>(key), static_cast<char>(key >> 8)});
  }
  block.digest = block_digest(block);
  return block;
}

}  // namespace kw::store
