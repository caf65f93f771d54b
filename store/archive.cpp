#include "store/archive.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

#include <algorithm>
#include <deque>
#include <future>
#include <thread>

namespace kw::store {
namespace {

constexpr unsigned max_scan_threads = 8;

bool has_terms(std::string_view filter, const std::vector<std::vector<Term>>& terms) {
  return std::ranges::all_of(terms, [&](const std::vector<Term>& choices) {
    return std::ranges::any_of(choices, [&](Term choice) { return may_contain(filter, choice); });
  });
}

bool has_audit_id(std::string_view directory, std::string_view audit_id) {
  const uint16_t key = audit_id_key(audit_id);
  return std::ranges::any_of(read_directory(directory), [&](const auto& entry) { return entry.id_key == key; });
}

}  // namespace

std::shared_ptr<const ParsedBlock> parse_block(Block& block, const OnParsed& on_parsed) {
  thread_local EventParser parser;
  auto parsed = std::make_shared<ParsedBlock>(ParsedBlock{.first_seq = block.first_seq()});
  EventBatch& batch = parsed->batch;
  batch.events.reserve(block.size());
  std::string text;
  for (size_t i = 0; i < block.size(); ++i) {
    text.clear();
    block.append_text(i, text);
    const std::string_view kept = batch.copy(text);
    if (!on_parsed && parser.add_routine(kept, block.cluster(i), batch)) continue;
    const EventFields& fields = parser.add_stored(kept, block.cluster(i), batch);
    if (on_parsed) on_parsed(block.first_seq() + static_cast<Seq>(i), batch.events.back(), fields);
  }
  return parsed;
}

void Archive::for_each_block(const BlockQuery& query, const std::function<bool(const BlockInfo&)>& visit) {
  Query blocks = db_.query(
      fmt::format("SELECT first_seq, events, first_time, last_time FROM blocks WHERE last_time >= ? AND first_time <= ?"
                  " AND +first_seq >= max((SELECT min(first_seq) FROM block_data),"
                  "   coalesce((SELECT max(first_seq) FROM blocks WHERE first_seq <= ?3), 0))"
                  " AND first_seq + events - 1 > ?3 ORDER BY {}",
                  query.order == BlockQuery::Order::stored ? "first_seq" : "last_time DESC"),
      query.since, query.until, query.after);
  while (blocks.step()) {
    db_.check_deadline();
    const BlockInfo info{blocks.integer(0), blocks.integer(1), blocks.integer(2), blocks.integer(3)};
    const auto column = [&](std::string_view sql) {
      return db_.query(sql, info.first_seq).first_string().value_or("");
    };
    if (!query.terms.empty() && !has_terms(column("SELECT filter FROM block_data WHERE first_seq = ?"), query.terms)) {
      continue;
    }
    if (!query.audit_id.empty() &&
        !has_audit_id(column("SELECT directory FROM block_data WHERE first_seq = ?"), query.audit_id)) {
      continue;
    }
    if (!visit(info)) return;
  }
}

void Archive::scan(const BlockQuery& query, const std::function<Consume(Block&)>& prepare) {
  const unsigned threads = std::clamp(std::thread::hardware_concurrency(), 1U, max_scan_threads);
  boost::asio::thread_pool pool(threads);
  std::deque<std::future<Consume>> pending;
  bool wanted = true;
  const auto consume_down_to = [&](size_t left) {
    for (; wanted && pending.size() > left; pending.pop_front()) wanted = pending.front().get()();
    return wanted;
  };
  for_each_block(query, [&](const BlockInfo& info) {
    std::packaged_task<Consume()> task(
        [&prepare, seq = info.first_seq, packed = read_packed(info.first_seq)]() mutable {
          Block block(seq, packed.directory, std::move(packed.data));
          return prepare(block);
        });
    pending.push_back(task.get_future());
    boost::asio::post(pool, [task = std::move(task)]() mutable { task(); });
    return consume_down_to(threads + 1);
  });
  consume_down_to(0);
}

Seq Archive::last_seq() {
  return db_.query("SELECT first_seq + events - 1 FROM blocks ORDER BY first_seq DESC").first_integer().value_or(0);
}

PackedBlock Archive::read_packed(Seq first_seq) {
  Query row = db_.query(
      "SELECT events, first_time, last_time, text_bytes, filter, directory, data, digest"
      " FROM blocks JOIN block_data USING (first_seq) WHERE first_seq = ?",
      first_seq);
  if (!row.step()) return {};
  return {row.integer(0), row.integer(1), row.integer(2), row.integer(3),
          row.string(4),  row.string(5),  row.string(6),  row.string(7)};
}

std::shared_ptr<Block> Archive::block_of(Seq seq) {
  const auto holds_it = [&](const std::shared_ptr<Block>& block) {
    return block && static_cast<size_t>(seq - block->first_seq()) < block->size();
  };
  if (holds_it(last_used_)) return last_used_;
  const Seq first =
      db_.query("SELECT max(first_seq) FROM blocks WHERE first_seq <= ?", seq).first_integer().value_or(0);
  // A cached block may have been part of the tail, and grown since.
  if (const auto* cached = blocks_.find(first); cached != nullptr && holds_it(*cached)) return last_used_ = *cached;

  if (caches_one_) forget();
  PackedBlock packed = read_packed(first);
  if (seq >= first + packed.events) throw Error("event {} is no longer in the archive", seq);
  last_used_ = std::make_shared<Block>(first, packed.directory, std::move(packed.data));
  return blocks_.put(first, last_used_, last_used_->memory());
}

void Archive::forget() {
  blocks_.clear();
  last_used_.reset();
}

}  // namespace kw::store
