#include "store/archive_writer.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "store/chain.hpp"
#include "store/heads.hpp"

namespace kw::store {
namespace {

// Copies of one event agree in time and audit ID, so only those that do are ever compared.
bool is_same_event(const Event& event, std::string_view cluster, std::string_view text) {
  if (event.caller->cluster != cluster) return false;
  return event.text == text || content_digest(parse_json(event.text)) == content_digest(parse_json(text));
}

}  // namespace

ArchiveWriter::ArchiveWriter(Connection& db, Archive& archive) : db_(db), archive_(archive) {
  archive_.for_each_block({}, [this](const BlockInfo& info) {
    add_span(info);
    return true;
  });
  const Head sealed = read_head(db_, blocks_chain);
  chain_ = sealed.link;
  // The two differ only if someone changed the file. Sealing anything anew would cover that up.
  const auto after_sealed =
      db_.query("SELECT first_seq + events FROM blocks WHERE chain NOTNULL ORDER BY first_seq DESC").first_integer();
  next_seq_ = tail_start_ = std::max(sealed.length + 1, after_sealed.value_or(1));
  for (Query tail = db_.query("SELECT first_seq + events, text_bytes FROM blocks WHERE first_seq >= ?", tail_start_);
       tail.step();) {
    next_seq_ = std::max(next_seq_, tail.integer(0));
    tail_bytes_ += tail.integer(1);
    tail_since_ = now();
  }
}

void ArchiveWriter::add_span(const BlockInfo& info) {
  spans_.push_back({info, std::max(info.last_time, spans_.empty() ? earliest_time : spans_.back().latest_so_far)});
}

const std::vector<ArchiveWriter::Key>& ArchiveWriter::keys_of(Seq first_seq) {
  if (const auto* cached = keys_.find(first_seq)) return *cached;
  const auto directory = db_.query("SELECT directory FROM block_data WHERE first_seq = ?", first_seq).first_string();
  std::vector<Key> keys;
  for (const DirectoryEntry& entry : read_directory(directory.value_or(""))) {
    keys.push_back({entry.time, entry.id_key, static_cast<uint32_t>(keys.size())});
  }
  std::ranges::sort(keys);
  const size_t cost = keys.size() + 8;
  return keys_.put(first_seq, std::move(keys), cost);
}

void ArchiveWriter::mark_held(const Span& span, std::span<const Key> keys, std::span<const Event> events,
                              std::vector<bool>& held) {
  auto key = std::ranges::lower_bound(keys, span.first_time, {}, &Key::time);
  if (key == keys.end() || key->time > span.last_time) return;
  const std::vector<Key>& stored = keys_of(span.first_seq);
  for (auto from = stored.begin(); key != keys.end() && key->time <= span.last_time; ++key) {
    while (from != stored.end() && *from < Key{key->time, key->id_key, 0}) ++from;
    for (auto at = from; !held[key->index] && at != stored.end() && at->time == key->time && at->id_key == key->id_key;
         ++at) {
      const auto block = archive_.block_of(span.first_seq + at->index);
      held[key->index] = is_same_event(events[key->index], block->cluster(at->index), block->text(at->index));
    }
  }
}

std::vector<bool> ArchiveWriter::find_duplicates(std::span<const Event> events) {
  if (events.empty()) return {};
  std::vector<Key> keys;
  keys.reserve(events.size());
  for (const Event& event : events) {
    keys.push_back({event.time, event.id_key, static_cast<uint32_t>(keys.size())});
  }
  if (!std::ranges::is_sorted(keys)) std::ranges::sort(keys);

  std::vector<bool> held(events.size());
  for (size_t i = 1, first = 0; i < keys.size(); ++i) {
    if (keys[i].time != keys[first].time || keys[i].id_key != keys[first].id_key) first = i;
    for (size_t j = first; j < i && !held[keys[i].index]; ++j) {
      const Event& earlier = events[keys[j].index];
      held[keys[i].index] = is_same_event(events[keys[i].index], earlier.caller->cluster, earlier.text);
    }
  }
  for (auto span = spans_.rbegin(); span != spans_.rend() && span->latest_so_far >= keys.front().time; ++span) {
    mark_held(*span, keys, events, held);
  }
  return held;
}

void ArchiveWriter::insert(Seq first_seq, const PackedBlock& block, bool sealed) {
  Query header = db_.query("INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?)", first_seq, block.events, block.first_time,
                           block.last_time, block.text_bytes, Blob{block.digest});
  if (sealed) {
    chain_ = block_link(chain_, first_seq, block);
    tail_start_ = first_seq + block.events;
    write_head(db_, blocks_chain, {tail_start_ - 1, chain_});
  }
  write_head(db_, tail_end, {first_seq + block.events - 1, ""});
  (sealed ? header.bind(Blob{chain_}) : header.bind(std::nullopt)).step();
  db_.run("INSERT INTO block_data VALUES (?, ?, ?, ?)", first_seq, Blob{block.filter}, Blob{block.directory},
          Blob{block.data});
  add_span({first_seq, block.events, block.first_time, block.last_time});
}

Seq ArchiveWriter::append(const PackedBlock& block) {
  const bool sealed = block.text_bytes >= min_sealed_bytes;
  if (sealed || tail_bytes_ >= max_tail_bytes) seal_tail();
  insert(next_seq_, block, sealed);
  if (!sealed) {
    tail_bytes_ += block.text_bytes;
    tail_since_ = std::min(tail_since_, now());
  }
  return std::exchange(next_seq_, next_seq_ + block.events);
}

void ArchiveWriter::seal_tail() {
  if (tail_start_ == next_seq_) return;
  EventParser parser;
  EventBatch merged;
  for (Seq seq = tail_start_; seq < next_seq_; ++seq) {
    const auto block = archive_.block_of(seq);
    const size_t index = seq - block->first_seq();
    parser.add_stored(merged.copy(block->text(index)), block->cluster(index), merged);
  }
  for (; !spans_.empty() && spans_.back().first_seq >= tail_start_; spans_.pop_back()) {
    keys_.erase(spans_.back().first_seq);
  }
  archive_.forget();
  db_.run("DELETE FROM blocks WHERE first_seq >= ?", tail_start_);
  db_.run("DELETE FROM block_data WHERE first_seq >= ?", tail_start_);
  insert(tail_start_, pack_block(merged.events), true);
  tail_bytes_ = 0;
  tail_since_ = latest_time;
}

}  // namespace kw::store
