#include <fmt/core.h>

#include "cli/analysis_options.hpp"
#include "cli/commands/commands.hpp"
#include "cli/progress_bar.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "ingest/baseline.hpp"
#include "ingest/files.hpp"
#include "ingest/stream/file_source.hpp"
#include "store/journal.hpp"
#include "store/reader.hpp"

namespace kw::cli {
namespace {

std::string count_of(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void report(const ingest::Summary& summary, const PipelineCounters& counters, int64_t violations, Duration elapsed) {
  std::string line =
      fmt::format("Stored {} ({}) in {}: {}, {}.", count_of(static_cast<int64_t>(summary.stored), "event"),
                  format_bytes(summary.bytes), format_duration(elapsed), count_of(counters.edits, "edit"),
                  count_of(violations, "violation"));
  if (summary.duplicates > 0)
    line += fmt::format(" Skipped {}.", count_of(static_cast<int64_t>(summary.duplicates), "duplicate"));
  log::info("{}", line);
  if (!summary.skipped.empty()) log::info("Skipped what is no audit event: {}.", ingest::describe(summary.skipped));
  if (counters.unevaluated > 0) {
    log::info("{} not evaluated, because the log lacks a body or an earlier state; see `kubewitness coverage`.",
              count_of(counters.unevaluated, "check"));
  }
  if (counters.rule_errors > 0) {
    log::warning("{} ended in an error; see `kubewitness coverage`", count_of(counters.rule_errors, "check"));
  }
  if (summary.quarantined > 0) {
    log::warning("quarantined {}; the first: {}", count_of(static_cast<int64_t>(summary.quarantined), "record"),
                 summary.first_quarantined);
  }
}

int run_ingest(const Arguments& arguments) {
  const Time started = now();
  const std::string db = arguments.text("db");
  if (arguments.has("at") && !arguments.has("baseline")) throw Error("--at goes with --baseline");
  const Time taken_at = arguments.has("at") ? parse_moment(arguments.text("at")) : started;

  // A mistyped path should leave no empty database behind.
  for (const std::string& path : arguments.all("PATH")) ingest::list_files(path);

  Pipeline pipeline(pipeline_options(arguments));
  const int64_t journal_before = pipeline.counters().journal_number;
  const ingest::Options options{.redaction_key = redaction_key(db), .cluster = arguments.text("cluster")};
  const ingest::Summary summary = [&] {
    if (arguments.has("baseline")) return ingest::read_baseline(arguments.all("PATH"), taken_at, options, pipeline);
    ProgressBar bar;
    return ingest::read_files(arguments.all("PATH"), options, pipeline,
                              [&](const auto& progress) { bar.show(progress); });
  }();

  if (summary.failures.empty() || summary.stored + summary.duplicates > 0) {
    report(summary, pipeline.counters(), store::count_journal_after(store::Reader(db).db(), journal_before).raised,
           now() - started);
  }
  for (const std::string& failure : summary.failures) log::error("{}", failure);
  return summary.failures.empty() ? exit_ok : exit_error;
}

}  // namespace

void add_ingest_command(Commands& commands) {
  commands.push_back(
      {"ingest",
       "Read audit logs from files, folders or stdin",
       {{.names = "PATH", .help = "Files and folders, or - for stdin", .takes = Option::Takes::many, .required = true},
        {.names = "--cluster", .help = "The cluster's name, if not the one in the log or \"default\""},
        rules_option(),
        {.names = "--baseline",
         .help = "The input is `kubectl get -o json|yaml` output: take it as the objects' known state",
         .takes = Option::Takes::nothing},
        {.names = "--at", .help = "When the baseline was taken, if not now"}},
       run_ingest});
}

}  // namespace kw::cli
