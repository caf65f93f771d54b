#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>

#include "core/delivery.hpp"
#include "store/archive_writer.hpp"
#include "store/journal.hpp"
#include "store/reader.hpp"
#include "store/write_lock.hpp"

namespace kw::store {

// The one connection that writes. After any exception, discard it: that rolls back, and its caches are stale.
class Writer final : public Reader, public Ledger {
 public:
  // `lock` is the one for `path`, and outlives this.
  Writer(const std::string& path, const WriteLock& lock);

  // Starts a transaction unless one is open. `commit` returns once it is on disk.
  void begin();
  void commit();

  ArchiveWriter& archive_writer() { return *archive_writer_; }
  Journal& journal() { return *journal_; }

  // Stores what a delivery holds besides events.
  void add_notes(const Delivery& delivery);
  void count_activity(std::span<const Event> events);
  // Serves these events from memory for a while, since the next writes will ask for them.
  void keep_at_hand(Seq first_seq, std::shared_ptr<const EventBatch> batch);

  // Reanalysis: drops all that was derived from the events still held, and later settles the journal.
  void begin_reanalysis();
  void end_reanalysis();
  // Deletes the objects, actors and callers that nothing refers to any more.
  void drop_unused_names();
  // Drops what is held in memory of the archive, after blocks were pruned.
  void reload_archive();
  // The first event that has not been pruned.
  Seq first_held();

  std::string event_text(RowId id) override;
  Added add_object(const ObjectKey& key) override;
  CallerId add_caller(const Caller& caller) override;
  ActorId add_actor(const Actor& actor) override;
  void count_events(const CallerSpan& span, int64_t events) override;
  void add_rows(std::span<const Row> rows) override;
  void update_row(const Row& row) override;
  bool add_access(const Access& access) override;
  bool add_grant(const std::string& cluster, std::string_view username, std::string_view reason, Time time) override;
  std::vector<int64_t> record(const Row& row, const Judgement& judgement) override;
  Time latest_lookup() override { return latest_lookup_; }
  std::vector<RowId> rows_that_looked_up(int64_t key, Time event_time) override;
  std::vector<Row> attempts(ObjectId object, Time since, Time until) override;
  Time latest_row_time(ObjectId object) override;
  std::vector<CallerSpan> callers_using(const Access& access) override;
  std::vector<Access> accesses_by(CallerId caller) override;
  std::vector<Row> rows_of(const CallerSpan& span) override;
  void for_each_event(const CallerSpan& span, const std::function<void(Seq, const Event&)>& visit) override;

 private:
  static constexpr size_t bytes_at_hand = 12 << 20;
  // A small batch can hold on to a buffer much larger than its events.
  static constexpr size_t min_batch_cost = 1 << 20;

  struct AtHand {
    Seq first_seq;
    std::shared_ptr<const EventBatch> batch;
    size_t cost;
  };

  struct CallerCount {
    Time first = latest_time;
    Time last = earliest_time;
    int64_t events = 0;
  };

  void flush_caller_counts();
  // Returns the marks that the row had.
  std::vector<int64_t> erase_judgement(RowId row);

  std::optional<ArchiveWriter> archive_writer_;
  std::optional<Journal> journal_;
  std::deque<AtHand> at_hand_;
  size_t at_hand_cost_ = 0;
  absl::flat_hash_map<CallerId, CallerCount> caller_counts_;
  RowId last_recorded_ = 0;  // no later row has been judged yet
  Time latest_lookup_ = earliest_time;
};

}  // namespace kw::store
