#pragma once

#include <absl/container/node_hash_map.h>

#include <map>
#include <memory>
#include <optional>
#include <span>

#include "analyzers/history/history.hpp"
#include "analyzers/history/timeline.hpp"
#include "analyzers/identity/resolver.hpp"
#include "analyzers/rules/subject.hpp"

namespace kw::analyzers {

struct AnalysisCounts {
  int64_t edits = 0;
  int64_t unevaluated = 0;
  int64_t rule_errors = 0;
};

// Turns stored events into rows and verdicts, and revises earlier ones that they overturn, so that the result depends
// on the set of events and not on their order. Discard it when the ledger rolls back.
class Analyzer {
 public:
  Analyzer(Ledger& ledger, const Identities& identities);

  // `events` are in the archive, from `first` on.
  AnalysisCounts add(Seq first, std::span<const Event> events, const rules::Rules& rules);

 private:
  static constexpr size_t remembered_callers = 8192;
  static constexpr size_t remembered_objects = 20'000;
  static constexpr size_t remembered_grants = 8192;

  struct BatchCaller {
    CallerSpan span{0, latest_time, earliest_time};
    int64_t events = 0;
    std::string_view grant;  // of its last edit, which most likely allows the next one too
  };

  BatchCaller& batch_caller(const Caller& caller);
  void note_access(const Event& event);
  void note_grant(const Event& event);
  Resolver::Resolved& resolve(const Event& event, CallerId caller);
  // Requests that are no edits get a row only if a rule watches them.
  void index_request(Seq seq, const Event& event, Resolver::Resolved& resolved);
  void add_rows(Seq seq, const Event& event, Resolver::Resolved& resolved);
  void add_row(Row row, Resolver::Resolved& resolved, std::string_view text);
  Ledger::Added object_id(const ObjectKey& key);
  ActorId actor_id(Resolver::Resolved& resolved);

  void reattribute(const Access& late);
  void reattribute(const CallerSpan& span);
  void object_changed(const ObjectKey& key, Time time);
  void overturn(int64_t lookup, Time time);
  void judge_pending();

  Ledger& ledger_;
  // During `add`.
  const rules::Rules* rules_ = nullptr;
  Seq first_new_ = 0;

  Resolver resolver_;
  Timelines timelines_;
  History history_;

  Cache<std::string, CallerId> caller_ids_{remembered_callers};
  Cache<std::string, ObjectId> object_ids_{remembered_objects};
  Cache<std::string, Time> grant_times_{remembered_grants};
  absl::node_hash_map<const Caller*, BatchCaller> batch_callers_;
  ObjectKey key_;        // of the row being added
  std::string scratch_;  // for cache keys

  // Rows to judge. Those that were added and have not changed since need not be read back.
  std::map<RowId, std::optional<Row>> pending_;
  AnalysisCounts counts_;
};

}  // namespace kw::analyzers
