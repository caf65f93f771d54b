#pragma once

#include <cstdint>
#include <string>

#include "core/event.hpp"
#include "core/hash.hpp"
#include "core/record.hpp"

namespace kw {

using Seq = int64_t;  // an event's place in the archive, from 1
using RowId = int64_t;
using ObjectId = int64_t;
using CallerId = int64_t;
using ActorId = int64_t;

// A row's id is its event's sequence number and, for a deletecollection, the item's index. So it survives reanalysis.
constexpr int item_bits = 20;
constexpr RowId row_id(Seq seq, size_t item = 0) { return seq << item_bits | static_cast<RowId>(item); }
constexpr Seq seq_of(RowId id) { return id >> item_bits; }
constexpr size_t item_of(RowId id) { return id & ((1 << item_bits) - 1); }

// A short hash of an audit ID.
inline uint16_t audit_id_key(std::string_view audit_id) { return static_cast<uint16_t>(quick_hash(audit_id)); }

// Tells apart the objects that have had one name. 0 stands for an unknown UID.
inline int32_t uid_hash(std::string_view uid) { return uid.empty() ? 0 : static_cast<int32_t>(quick_hash(uid) | 1); }

// The store keeps these numbers: append, never reorder.
enum class RowKind : uint8_t {
  edit,
  request,   // not an edit, but a rule watches it
  baseline,  // a known state: given by the user, or kept by pruning
};

// What a row did to its object's stored state.
enum class Effect : uint8_t {
  none,  // it was refused, failed, was a dry run or was no write
  stored,
  removed,
};

// What the log shows of the object that a write led to.
enum class Shown : uint8_t {
  object,   // the response is that object
  request,  // it follows from the old object and the request, as with /scale
  nothing,
};

// An index entry: one request on one object. Its bodies stay in the archive.
struct Row {
  RowId id = 0;
  Time time = 0;
  uint16_t tie = 0;  // audit_id_key(): orders rows of equal time, whatever order they came in
  RowKind kind = RowKind::edit;
  ObjectId object = 0;
  ActorId actor = 0;
  Origin origin = Origin::controller;
  Verb verb = Verb::other;
  std::string api_version;
  std::string subresource;
  int code = 0;
  Outcome outcome = Outcome::applied;
  Effect effect = Effect::none;
  Shown shown = Shown::nothing;

  // 0 where the log does not show them.
  int32_t uid = 0;  // uid_hash()
  int64_t version = 0;
  int64_t base_version = 0;
  int64_t generation = 0;

  RowId previous = 0;  // the revision that this request met, or 0
  bool gap = false;    // versions or generations prove that a write between the two is missing

  bool is_create() const {
    return (verb == Verb::create && subresource.empty()) || (code == 201 && verb != Verb::create);
  }
  bool is_delete() const {
    return verb == Verb::remove || verb == Verb::remove_collection || subresource == "eviction";
  }

  bool operator==(const Row& other) const = default;
};

}  // namespace kw
