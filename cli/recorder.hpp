#pragma once

#include <memory>
#include <span>

#include "analyzers/analyzer.hpp"
#include "cli/pipeline.hpp"
#include "store/writer.hpp"

namespace kw::cli {

// Takes deliveries through duplicate removal, the archive and the analyzers, in one open transaction.
// After any exception, discard it.
class Recorder {
 public:
  Recorder(const std::string& db, const store::WriteLock& lock, const analyzers::Identities& identities);

  // Stores the deliveries' events as one block, and gives a receipt for each delivery. Adds to `counters`.
  std::vector<Receipt> record(std::span<Delivery> deliveries, const rules::Rules& rules, PipelineCounters& counters);

  void reanalyze(const rules::Rules& rules);
  int64_t prune(const store::Retention& retention);

  store::Writer& writer() { return writer_; }

 private:
  int64_t prune_once(const store::Retention& retention);
  // For when rows have changed behind its back.
  void reset_analyzer();

  const analyzers::Identities& identities_;
  store::Writer writer_;
  std::unique_ptr<analyzers::Analyzer> analyzer_;
};

}  // namespace kw::cli
