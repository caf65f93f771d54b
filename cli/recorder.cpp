#include "cli/recorder.hpp"

#include <algorithm>

#include "store/pruning.hpp"

namespace kw::cli {
namespace {

// One batch with the events of all the deliveries, which it keeps alive.
EventBatch merge_batches(std::span<Delivery> deliveries) {
  if (deliveries.size() == 1) return std::move(deliveries.front().batch);
  EventBatch merged;
  for (Delivery& delivery : deliveries) {
    merged.events.insert(merged.events.end(), delivery.batch.events.begin(), delivery.batch.events.end());
    merged.hold(std::make_shared<EventBatch>(std::move(delivery.batch)));
  }
  return merged;
}

}  // namespace

Recorder::Recorder(const std::string& db, const store::WriteLock& lock, const analyzers::Identities& identities)
    : identities_(identities), writer_(db, lock) {
  reset_analyzer();
}

void Recorder::reset_analyzer() { analyzer_ = std::make_unique<analyzers::Analyzer>(writer_, identities_); }

std::vector<Receipt> Recorder::record(std::span<Delivery> deliveries, const rules::Rules& rules,
                                      PipelineCounters& counters) {
  writer_.begin();
  std::vector<Receipt> receipts;
  for (const Delivery& delivery : deliveries) {
    writer_.add_notes(delivery);
    counters.quarantined += std::ssize(delivery.quarantined);
    receipts.push_back({.stored = delivery.batch.events.size()});
  }
  const auto batch = std::make_shared<EventBatch>(merge_batches(deliveries));
  std::vector<Event>& events = batch->events;

  const std::vector<bool> held = writer_.archive_writer().find_duplicates(events);
  for (auto next = held.begin(); Receipt& receipt : receipts) {
    const auto first = std::exchange(next, next + static_cast<ptrdiff_t>(receipt.stored));
    receipt.duplicates = std::count(first, next, true);
    receipt.stored -= receipt.duplicates;
  }
  const size_t duplicates =
      std::erase_if(events, [&, first = events.data()](const Event& event) { return held[&event - first]; });
  counters.duplicates += static_cast<int64_t>(duplicates);
  if (events.empty()) return receipts;

  const auto& prepared = deliveries.front().packed;
  const Seq first = prepared && duplicates == 0 ? writer_.archive_writer().append(*prepared)
                                                : writer_.archive_writer().append(store::pack_block(events));
  writer_.count_activity(events);
  writer_.keep_at_hand(first, batch);
  const analyzers::AnalysisCounts counts = analyzer_->add(first, events, rules);
  counters.events += std::ssize(events);
  counters.edits += counts.edits;
  counters.unevaluated += counts.unevaluated;
  counters.rule_errors += counts.rule_errors;
  return receipts;
}

void Recorder::reanalyze(const rules::Rules& rules) {
  writer_.begin_reanalysis();
  reset_analyzer();
  writer_.archive().scan({}, [&](store::Block& stored) {
    return [&, block = store::parse_block(stored)] {
      writer_.keep_at_hand(block->first_seq, {block, &block->batch});
      analyzer_->add(block->first_seq, block->batch.events, rules);
      return true;
    };
  });
  writer_.end_reanalysis();
  reset_analyzer();
}

// The states that a round keeps take room too, so a size may take several rounds.
int64_t Recorder::prune(const store::Retention& retention) {
  int64_t total = 0;
  while (const int64_t events = prune_once(retention)) total += events;
  return total;
}

int64_t Recorder::prune_once(const store::Retention& retention) {
  store::Pruning pruning(writer_, retention);
  if (pruning.events() == 0) return 0;
  analyzers::History history(writer_);
  const auto keep = [&](const std::optional<Row>& row) {
    if (!row || !pruning.removes(row->id)) return;
    const analyzers::State state = history.state_after(*row);
    if (state.object && !state.stale && !state.gone) pruning.keep(row->id, *state.object, state.exact);
  };
  for (const ObjectId object : pruning.objects()) {
    for (const RowId needed : pruning.rows_still_needed(object)) keep(writer_.row(needed));
    keep(analyzers::revision_at(writer_, object, latest_time));
  }
  pruning.finish();
  reset_analyzer();
  return pruning.events();
}

}  // namespace kw::cli
