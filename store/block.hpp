#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/event.hpp"
#include "core/row.hpp"

// The archive's unit of compression. docs/storage.md gives the format.
namespace kw {

// A block as it is stored.
struct PackedBlock {
  int64_t events = 0;
  Time first_time = 0;
  Time last_time = 0;
  int64_t text_bytes = 0;
  std::string filter;     // see block_filter.hpp
  std::string directory;  // each event's time and audit ID key
  std::string data;
  std::string digest;  // block_digest() of the above
};

}  // namespace kw

namespace kw::store {

// An event's text is a run of steps, each a varint and its operand. A step of `first_piece + n` repeats piece n.
enum Step : uint8_t {
  end_of_event,
  uuid,       // the next 16 bytes of the ID stream, in lower-case hex with dashes
  timestamp,  // the event's time less the signed operand
  body,       // that many bytes of the body stream
  new_piece,  // that many bytes of the piece stream, which become the next piece
  first_piece,
};

// Lossless, whatever the events' text looks like. Thread-safe. `events` is not empty.
PackedBlock pack_block(std::span<const Event> events);

std::string block_digest(const PackedBlock& block);

struct DirectoryEntry {
  Time time = 0;
  uint16_t id_key = 0;
};

std::vector<DirectoryEntry> read_directory(std::string_view directory);

// Gives back a block's events. Bodies are decompressed when first needed. Throws DamagedBlock.
class Block {
 public:
  Block(Seq first_seq, std::string_view directory, std::string data);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  Seq first_seq() const { return first_seq_; }
  size_t size() const { return directory_.size(); }
  size_t memory() const { return data_.size() + heads_.size() + body_bytes_; }
  const DirectoryEntry& entry(size_t index) const { return directory_.at(index); }
  std::string_view cluster(size_t index) const { return starts_.at(index).cluster; }

  // Who authenticated, without putting the event together. Empty unless the text is laid out as an apiserver does it.
  std::optional<std::string_view> username(size_t index) const;

  std::string text(size_t index);
  void append_text(size_t index, std::string& out);

 private:
  struct Start {
    std::string_view cluster;
    std::string_view steps;
    std::string_view ids;
    size_t body_offset = 0;
    size_t pieces_before = 0;
  };

  // No event's bodies span two.
  struct BodyFrame {
    size_t end = 0;  // in the body stream
    std::string_view packed;
    std::string bytes;
  };

  std::string_view body_at(size_t offset, size_t length);

  Seq first_seq_;
  std::vector<DirectoryEntry> directory_;
  std::string data_;
  std::string heads_;
  std::vector<BodyFrame> body_frames_;
  size_t body_bytes_ = 0;
  std::vector<std::string_view> pieces_;
  std::vector<Start> starts_;
};

}  // namespace kw::store
