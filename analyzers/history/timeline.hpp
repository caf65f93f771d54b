#pragma once

#include <absl/container/flat_hash_set.h>

#include <vector>

#include "core/cache.hpp"
#include "core/index.hpp"

// Puts each object's writes in the order in which they were stored, whatever order they arrive in.
namespace kw::analyzers {

// Timestamps may contradict resourceVersions by this much, as apiservers' clocks and queues differ. A version that goes
// back after a longer pause is taken for a restored etcd.
constexpr Duration reorder_horizon = 2 * one_minute;
// And by this many writes to one object.
constexpr int64_t reorder_window = 16;

// Sorts one object's revisions by time, and then each run of them that shows versions of one UID by version.
void sort_revisions(std::vector<Row>& revisions);

// The latest revision at or before `time`.
std::optional<Row> revision_at(Past& past, ObjectId object, Time time);

class Timelines {
 public:
  explicit Timelines(Ledger& ledger) : ledger_(ledger) {}

  // Links `row` to the revision that it met. Returns the stored rows whose verdicts it may change.
  std::vector<RowId> add(Row& row, bool is_new_object);
  void add_unlinked(const Row& row) { unstored_.push_back(row); }
  // Stores the rows that were added. Call it before anything else reads the ledger's rows.
  void flush();

 private:
  static constexpr size_t remembered_objects = 20'000;

  // Enough to append a row without a query.
  struct Head {
    Row last;  // its id is 0 if the object has no revision
    Time latest_revision = earliest_time;
    Time latest_attempt = earliest_time;
  };

  void flush_if_unstored(ObjectId object);
  Head load_head(ObjectId object);
  std::vector<RowId> insert_late(Row& row);

  Ledger& ledger_;
  std::vector<Row> unstored_;
  absl::flat_hash_set<ObjectId> objects_with_unstored_;  // not counting unlinked rows
  Cache<ObjectId, Head> heads_{remembered_objects};
};

}  // namespace kw::analyzers
