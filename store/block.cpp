#include "store/block.hpp"

#include <algorithm>

#include "core/hash.hpp"
#include "store/compression.hpp"
#include "store/varint.hpp"

namespace kw::store {
namespace {

void append_uuid(std::string_view bytes, std::string& out) {
  char text[36];
  char* at = text;
  for (size_t i = 0; i < 16; ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) *at++ = '-';
    *at++ = "0123456789abcdef"[bytes[i] >> 4 & 0xf];
    *at++ = "0123456789abcdef"[bytes[i] & 0xf];
  }
  out.append(text, sizeof text);
}

}  // namespace

std::string block_digest(const PackedBlock& block) { return digest({block.filter, block.directory, block.data}); }

std::vector<DirectoryEntry> read_directory(std::string_view directory) {
  std::vector<DirectoryEntry> entries;
  entries.reserve(directory.size() / 3);
  for (uint64_t time = 0; !directory.empty();) {
    time += take_signed(directory);
    const std::string_view key = take_bytes(directory, 2);
    entries.push_back({static_cast<Time>(time), static_cast<uint16_t>((key[0] & 0xff) | (key[1] & 0xff) << 8)});
  }
  return entries;
}

Block::Block(Seq first_seq, std::string_view directory, std::string data)
    : first_seq_(first_seq), directory_(read_directory(directory)), data_(std::move(data)) {
  std::string_view in = data_;
  std::string_view ids = take_bytes(in, take_varint(in));
  const uint64_t step_bytes = take_varint(in);
  heads_ = decompress(take_bytes(in, take_varint(in)));
  size_t framed_bytes = 0;
  do {
    const std::string_view frame = take_bytes(in, take_varint(in));
    body_frames_.push_back({framed_bytes += content_size(frame), frame});
  } while (!in.empty());

  std::string_view piece_text = heads_;
  std::string_view steps = take_bytes(piece_text, step_bytes);
  const auto piece = [&](uint64_t step) {
    if (step == new_piece) return pieces_.emplace_back(take_bytes(piece_text, take_varint(steps)));
    if (step - first_piece >= pieces_.size()) throw DamagedBlock();
    return pieces_[step - first_piece];
  };
  starts_.reserve(size());
  while (starts_.size() < size()) {
    const std::string_view cluster = piece(take_varint(steps));
    starts_.push_back({cluster, steps, ids, body_bytes_, pieces_.size()});
    while (const uint64_t step = take_varint(steps)) {
      if (step == uuid) {
        take_bytes(ids, 16);
      } else if (step == timestamp) {
        take_signed(steps);
      } else if (step == body) {
        body_bytes_ += take_varint(steps);
      } else {
        piece(step);
      }
    }
  }
  if (body_bytes_ != framed_bytes) throw DamagedBlock();
}

std::string_view Block::body_at(size_t offset, size_t length) {
  const auto frame = std::ranges::lower_bound(body_frames_, offset + length, {}, &BodyFrame::end);
  if (frame == body_frames_.end()) throw DamagedBlock();
  if (frame->bytes.empty()) frame->bytes = decompress(frame->packed);
  const size_t from_end = frame->end - offset;
  if (from_end > frame->bytes.size()) throw DamagedBlock();
  return std::string_view(frame->bytes).substr(frame->bytes.size() - from_end, length);
}

void Block::append_text(size_t index, std::string& out) {
  Start at = starts_.at(index);
  while (const uint64_t step = take_varint(at.steps)) {
    if (step == uuid) {
      append_uuid(take_bytes(at.ids, 16), out);
    } else if (step == timestamp) {
      append_time(out, directory_[index].time - take_signed(at.steps));
    } else if (step == body) {
      const uint64_t length = take_varint(at.steps);
      out += body_at(at.body_offset, length);
      at.body_offset += length;
    } else if (step == new_piece) {
      take_varint(at.steps);
      out += pieces_[at.pieces_before++];
    } else {
      out += pieces_[step - first_piece];
    }
  }
}

// With no brace after the event's own, the key that ends a piece is a top-level one.
std::optional<std::string_view> Block::username(size_t index) const {
  constexpr std::string_view key = R"(,"user":{"username")", opening = R"(:")";
  Start at = starts_.at(index);
  const auto next_piece = [&]() -> std::string_view {
    uint64_t step = take_varint(at.steps);
    if (step == uuid) step = take_varint(at.steps);
    if (step != new_piece) return step >= first_piece ? pieces_[step - first_piece] : "";
    take_varint(at.steps);
    return pieces_[at.pieces_before++];
  };
  if (next_piece().find('{', 1) != std::string_view::npos) return std::nullopt;
  const std::string_view request = next_piece();
  if (!request.ends_with(key) || request.find('{') < request.size() - key.size()) return std::nullopt;
  const std::string_view user = next_piece();
  const size_t end = user.find('"', opening.size());
  if (!user.starts_with(opening) || end == std::string_view::npos) return std::nullopt;
  const std::string_view name = user.substr(opening.size(), end - opening.size());
  return name.contains('\\') ? std::nullopt : std::optional(name);
}

std::string Block::text(size_t index) {
  std::string out;
  append_text(index, out);
  return out;
}

}  // namespace kw::store
