#include "api/backtest.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <set>

#include "analyzers/admission/proposed_write.hpp"
#include "analyzers/identity/resolver.hpp"
#include "analyzers/requests.hpp"
#include "api/backtest_tally.hpp"
#include "store/reader.hpp"

namespace kw::api {
namespace {

using analyzers::RowFacts;
using Question = BacktestTally::Question;

constexpr unsigned max_threads = 8;
// A thread takes this many neighbours at a time, so that few blocks are unpacked by two.
constexpr size_t rows_per_turn = 2048;

// Admission also runs on dry runs and on writes that change nothing, which rules leave alone.
bool sees(const admission::Policy& policy, rules::Target target) {
  if (target.outcome == Outcome::dry_run || target.outcome == Outcome::no_op) target.outcome = Outcome::applied;
  return std::ranges::any_of(policy.info.matches, [&](const rules::Match& match) { return match.matches(target); });
}

// Heartbeats, token requests and streams are no edits, so only the archive has them.
bool may_match_other_requests(const rules::ResourcePattern& pattern) {
  return pattern.resource == "*" || pattern.resource == "leases" || pattern.resource == "events" ||
         pattern.subresource == "*" || pattern.subresource == "token" ||
         std::ranges::count(admission::connect_subresources, pattern.subresource) > 0;
}

// Empty for "all", as in a Selection; no list at all if no pattern passes `wanted`.
template <class Wanted>
std::optional<std::vector<std::string>> resources_of(const Policies& policies, Wanted wanted) {
  std::set<std::string> names;
  for (const auto& policy : policies) {
    for (const rules::Match& match : policy->info.matches) {
      for (const rules::ResourcePattern& pattern : match.resources) {
        if (wanted(pattern)) names.insert(pattern.resource);
      }
    }
  }
  if (names.empty()) return std::nullopt;
  return names.contains("*") ? std::vector<std::string>() : std::vector(names.begin(), names.end());
}

// One thread's view of the database.
struct Worker {
  Worker(const std::string& db, const analyzers::Identities& identities) : reader(db), resolver(reader, identities) {}

  store::Reader reader;
  analyzers::History history{reader};
  analyzers::Resolver resolver;
};

class Backtest {
 public:
  Backtest(const std::string& db, const Policies& policies, const analyzers::Identities& identities,
           store::Selection selection, size_t limit)
      : db_(db),
        policies_(policies),
        identities_(identities),
        selection_(std::move(selection)),
        tallies_(policies.size(), BacktestTally(limit)) {}

  List run() {
    store::Reader reader(db_);
    if (const auto resources = resources_of(policies_, [](const auto&) { return true; })) {
      selection_.resources = *resources;
      in_parallel(store::select_edits(reader.db(), selection_), rows_per_turn, &Backtest::replay_edit);
      in_parallel(store::select_objects(reader.db(), selection_), rows_per_turn, &Backtest::try_object);
    }
    in_parallel(blocks_with_other_requests(reader), 1, &Backtest::replay_block);
    List reports;
    for (size_t i = 0; i < policies_.size(); ++i) reports.push_back(tallies_[i].report(*policies_[i]));
    return reports;
  }

 private:
  void in_parallel(const std::vector<int64_t>& ids, size_t per_turn, void (Backtest::*work)(Worker&, int64_t)) {
    std::atomic<size_t> next = 0;
    const auto take_turns = [&] {
      Worker worker(db_, identities_);
      for (size_t start = 0; (start = next.fetch_add(per_turn)) < ids.size();) {
        for (size_t i = start; i < std::min(start + per_turn, ids.size()); ++i) (this->*work)(worker, ids[i]);
      }
    };
    std::vector<std::future<void>> threads(std::clamp(std::thread::hardware_concurrency(), 1U, max_threads));
    for (auto& thread : threads) thread = std::async(std::launch::async, take_turns);
    for (auto& thread : threads) thread.get();
  }

  std::vector<Seq> blocks_with_other_requests(store::Reader& reader) const {
    const auto resources = resources_of(policies_, may_match_other_requests);
    if (!resources) return {};
    store::BlockQuery query{.since = selection_.since, .until = selection_.until};
    if (!resources->empty()) query.terms.emplace_back();
    for (const std::string& name : *resources) query.terms.back().push_back(store::term(store::Facet::resource, name));
    std::vector<Seq> blocks;
    reader.archive().for_each_block(query, [&](const store::BlockInfo& block) {
      blocks.push_back(block.first_seq);
      return true;
    });
    return blocks;
  }

  void replay_edit(Worker& worker, RowId id) {
    const std::optional<Row> row = worker.reader.row(id);
    if (!row) return;  // pruned since it was selected
    RowFacts write(worker.history, identities_, *row);
    replay(write, row->time);
  }

  void replay_block(Worker& worker, Seq first) {
    const auto block = store::parse_block(*worker.reader.archive().block_of(first));
    for (size_t i = 0; i < block->batch.events.size(); ++i) {
      const Event& event = block->batch.events[i];
      if (!is_other_request_to_replay(event)) continue;
      ObjectKey key;
      Row row = analyzers::row_of(event, block->first_seq + static_cast<Seq>(i), 0, key);
      const CallerId caller = worker.reader.find_caller(*event.caller).value_or(0);
      const Actor actor = worker.resolver.resolve(caller, *event.caller, event.time, event.field_manager).actor;
      row.origin = actor.origin;
      RowFacts request(worker.history, identities_, row, key, actor);
      replay(request, event.time);
    }
  }

  bool is_other_request_to_replay(const Event& event) {
    const bool is_stream = analyzers::is_long_running(event.verb, event.subresource);
    if (analyzers::is_edit(event) || !(event.is_final() || (is_stream && event.stage == Stage::started))) return false;
    const bool selected = event.time >= selection_.since && event.time <= selection_.until &&
                          (selection_.cluster.empty() || selection_.cluster == event.caller->cluster) &&
                          (selection_.ns.empty() || selection_.ns == event.ns);
    const rules::Target target = analyzers::target_of(event, Origin::manual, {});
    if (!selected || std::ranges::none_of(policies_, [&](const auto& policy) { return sees(*policy, target); }))
      return false;
    if (!is_stream) return true;
    // A stream is logged when it starts and again when it ends.
    const std::lock_guard lock(mutex_);
    return streams_.insert(digest({event.audit_id, event.caller->key, event.ns, event.name})).second;
  }

  void replay(RowFacts& write, Time time) {
    const rules::Target target = write.target();
    rules::Context context(target, write);
    for (size_t i = 0; i < policies_.size(); ++i) {
      if (!sees(*policies_[i], target)) continue;
      const rules::Verdict verdict = policies_[i]->evaluate(context);
      const std::lock_guard lock(mutex_);
      tallies_[i].add_write(write, time, verdict);
    }
  }

  void try_object(Worker& worker, ObjectId id) {
    const std::optional<admission::Proposal> unchanged = admission::last_state(worker.history, id, selection_.until);
    if (!unchanged) return;
    admission::Proposal anew = *unchanged;
    anew.old_object = Value();
    const admission::ProposedWrite::Pending none;
    admission::ProposedWrite update(worker.history, identities_, *unchanged, {}, none);
    admission::ProposedWrite create(worker.history, identities_, anew, {}, none);
    for (size_t i = 0; i < policies_.size(); ++i) {
      if (passes(i, update, Question::update)) passes(i, create, Question::create);
    }
  }

  bool passes(size_t policy, RowFacts& write, Question question) {
    const rules::Target target = write.target();
    if (!sees(*policies_[policy], target)) return true;
    rules::Context context(target, write);
    const rules::Verdict verdict = policies_[policy]->evaluate(context);
    const std::lock_guard lock(mutex_);
    tallies_[policy].add_object(write.key(), question, verdict);
    return verdict.findings.empty() && verdict.unevaluated.empty();
  }

  const std::string& db_;
  const Policies& policies_;
  const analyzers::Identities& identities_;
  store::Selection selection_;

  std::mutex mutex_;  // guards the rest
  std::vector<BacktestTally> tallies_;
  std::set<std::string> streams_;
};

}  // namespace

List backtest(const std::string& db, const Policies& policies, const analyzers::Identities& identities,
              store::Selection selection, size_t limit) {
  return Backtest(db, policies, identities, std::move(selection), limit).run();
}

}  // namespace kw::api
