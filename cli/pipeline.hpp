#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/delivery.hpp"

namespace kw::rules {
class Rules;
}
namespace kw::store {
class Writer;
struct Retention;
}  // namespace kw::store
namespace kw::analyzers {
class Identities;
}

namespace kw::cli {

struct PipelineCounters {
  int64_t events = 0;  // stored by this process
  int64_t duplicates = 0;
  int64_t quarantined = 0;
  int64_t edits = 0;
  int64_t unevaluated = 0;  // verdicts for which the log lacked something
  int64_t rule_errors = 0;
  int64_t commits = 0;
  int64_t failed_commits = 0;
  int64_t journal_number = 0;  // of the newest durable entry in the violations journal
  size_t queued_bytes = 0;
  bool healthy = true;  // the last commit succeeded
};

struct PipelineOptions {
  std::string db;
  std::shared_ptr<const analyzers::Identities> identities;
  std::shared_ptr<const rules::Rules> rules;
};

// Stores and analyzes deliveries on one writer thread, several to a commit. After a failed commit, such as on a full
// disk, it fails those deliveries and carries on. Thread-safe.
class Pipeline final : public Sink {
 public:
  // Throws store::DatabaseInUse if another process writes the database.
  explicit Pipeline(PipelineOptions options);
  // Commits what is queued, and seals the tail.
  ~Pipeline() override;

  void prepare(Delivery& delivery) override;
  void enqueue(Delivery delivery) override;
  std::optional<std::string> position(const std::string& source) override;

  PipelineCounters counters() const;

  // For the events that are queued later.
  void set_rules(std::shared_ptr<const rules::Rules> rules);

  // Runs `job` on the writer thread, after all that is queued, in a transaction of its own. Returns once that is
  // durable, or throws what went wrong. Ingest waits meanwhile.
  void write(const std::function<void(store::Writer&)>& job);

  // Rebuilds edits and violations from the events still held, with the current rules and identities.
  void reanalyze();

  // Removes old events, but not their violations or the last state of a live object. Returns how many.
  int64_t prune(const store::Retention& retention);

 private:
  class Thread;
  std::unique_ptr<Thread> thread_;
};

// The key with which Secret values are marked. It is kept beside the database, in `<db>.key`, and made at first use.
std::string redaction_key(const std::string& db);

}  // namespace kw::cli
