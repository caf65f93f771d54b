#pragma once

#include <span>
#include <vector>

#include "core/cache.hpp"
#include "store/archive.hpp"

namespace kw::store {

// Appends to the archive, within the caller's transaction.
class ArchiveWriter {
 public:
  // Smaller appends go to the tail: alone, an event takes ten times the space that it takes in a block.
  static constexpr int64_t min_sealed_bytes = 256 << 10;

  ArchiveWriter(Connection& db, Archive& archive);

  // For each event, whether it is already held or repeats an earlier one of `events`.
  std::vector<bool> find_duplicates(std::span<const Event> events);

  // Returns the first event's sequence number.
  Seq append(const PackedBlock& block);

  // Merges the tail into one block, and extends the hash chain over it.
  void seal_tail();
  // Since when the oldest event of the tail has been there; latest_time if it is empty.
  Time tail_since() const { return tail_since_; }

 private:
  static constexpr int64_t max_tail_bytes = 4 << 20;
  static constexpr size_t cached_keys = 1 << 20;

  struct Span : BlockInfo {
    Time latest_so_far = 0;  // over this block and all before it, so that a search can stop early
  };

  struct Key {
    Time time;
    uint16_t id_key;
    uint32_t index;

    auto operator<=>(const Key& other) const = default;
  };

  void insert(Seq first_seq, const PackedBlock& block, bool sealed);
  void add_span(const BlockInfo& info);
  const std::vector<Key>& keys_of(Seq first_seq);
  void mark_held(const Span& span, std::span<const Key> keys, std::span<const Event> events, std::vector<bool>& held);

  Connection& db_;
  Archive& archive_;
  std::vector<Span> spans_;
  Cache<Seq, std::vector<Key>> keys_{cached_keys};
  Seq next_seq_ = 1;
  Seq tail_start_ = 1;
  int64_t tail_bytes_ = 0;
  Time tail_since_ = latest_time;
  std::string chain_;
};

}  // namespace kw::store
