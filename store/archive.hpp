#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/cache.hpp"
#include "core/event_parser.hpp"
#include "store/block.hpp"
#include "store/block_filter.hpp"
#include "store/sql.hpp"

namespace kw::store {

struct BlockInfo {
  Seq first_seq = 0;
  int64_t events = 0;
  Time first_time = 0;
  Time last_time = 0;
};

// Which blocks to read. It may let through blocks without a match, so test the events too.
struct BlockQuery {
  enum class Order : uint8_t { stored, newest_first };  // the latter by last_time

  Time since = earliest_time;
  Time until = latest_time;
  Seq after = 0;                         // only blocks that hold a later event
  std::vector<std::vector<Term>> terms;  // one from each list must be there
  std::string audit_id;
  Order order = Order::stored;
};

// A block's events, parsed. Event i has sequence number first_seq + i.
struct ParsedBlock {
  Seq first_seq = 0;
  EventBatch batch;
};

// Sees each event with the JSON that it came from, which is gone afterwards. It must not parse blocks itself.
using OnParsed = std::function<void(Seq, const Event&, const EventFields&)>;

std::shared_ptr<const ParsedBlock> parse_block(Block& block, const OnParsed& on_parsed = {});

// Reads the events that are still held.
class Archive {
 public:
  explicit Archive(Connection& db) : db_(db) {}

  // Stops when `visit` returns false.
  void for_each_block(const BlockQuery& query, const std::function<bool(const BlockInfo&)>& visit);

  // Opens the matching blocks on all cores. `prepare` runs there, and must be thread-safe; what it returns runs on the
  // calling thread, in the query's order, and stops the scan by returning false.
  using Consume = std::function<bool()>;
  void scan(const BlockQuery& query, const std::function<Consume(Block&)>& prepare);

  // The block that holds `seq`, kept in a cache. Throws Error if it was pruned.
  std::shared_ptr<Block> block_of(Seq seq);
  // The newest event's sequence number, or 0.
  Seq last_seq();
  // Empty if the block was pruned.
  PackedBlock read_packed(Seq first_seq);

  // For a query that goes through the archive in one direction. Touching fresh memory costs more than decompressing.
  void cache_one_block() { caches_one_ = true; }

  // Call it when blocks were merged, pruned or rolled back.
  void forget();

 private:
  static constexpr size_t cache_bytes = 10 << 20;

  Connection& db_;
  Cache<Seq, std::shared_ptr<Block>> blocks_{cache_bytes};
  std::shared_ptr<Block> last_used_;
  bool caches_one_ = false;
};

}  // namespace kw::store
