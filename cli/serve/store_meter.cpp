#include "cli/serve/store_meter.hpp"

#include <filesystem>

#include "core/json.hpp"
#include "store/journal.hpp"
#include "store/reader.hpp"

namespace kw::cli {
namespace {

constexpr int64_t page_size = 1000;

void raise_to(prometheus::Family<prometheus::Counter>& family, int64_t total) {
  prometheus::Counter& counter = family.Add({});
  counter.Increment(static_cast<double>(total) - counter.Value());
}

double size_of(const std::string& path) {
  std::error_code missing;
  const uintmax_t size = std::filesystem::file_size(path, missing);
  return missing ? 0 : static_cast<double>(size);
}

}  // namespace

StoreMeter::StoreMeter(std::string db, const Pipeline& pipeline, Metrics& metrics)
    : db_(std::move(db)), pipeline_(pipeline), metrics_(metrics), journal_number_(pipeline.counters().journal_number) {}

void StoreMeter::poll() {
  const PipelineCounters counters = pipeline_.counters();
  raise_to(metrics_.edits, counters.edits);
  raise_to(metrics_.unevaluated, counters.unevaluated);
  raise_to(metrics_.rule_errors, counters.rule_errors);
  raise_to(metrics_.commits, counters.commits);
  metrics_.queued_bytes.Add({}).Set(static_cast<double>(counters.queued_bytes));
  metrics_.database_bytes.Add({}).Set(size_of(db_) + size_of(db_ + "-wal"));
  count_violations(counters.journal_number);
}

void StoreMeter::count_violations(int64_t last) {
  while (journal_number_ < last) {
    const auto entries = store::journal_after(store::Reader(db_).db(), journal_number_, page_size);
    for (const store::JournalEntry& entry : entries) {
      const Value record = parse_json(entry.record);
      auto& family = entry.action == "raise" ? metrics_.violations : metrics_.withdrawals;
      family.Add({{"rule", to_text(record["rule"])}, {"severity", to_text(record["severity"])}}).Increment();
    }
    journal_number_ = entries.empty() ? last : entries.back().number;
  }
}

}  // namespace kw::cli
