#include "cli/analysis_options.hpp"
#include "cli/commands/commands.hpp"
#include "cli/serve/retention.hpp"
#include "cli/serve/server_file.hpp"
#include "core/log.hpp"
#include "store/backup.hpp"
#include "store/pruning.hpp"

namespace kw::cli {
namespace {

int run_reanalyze(const Arguments& arguments) {
  const std::string db = arguments.text("db");
  if (arguments.has("rules") && running_serve(db)) {
    throw Error("a running `serve` holds {} and reanalyzes with its own rules; give --rules to it", db);
  }
  const int64_t journal_before = store::Journal(store::Reader(db).db()).last_number();
  if (!through_serve(db, {.method = "POST", .path = "/api/v1/reanalyze"}))
    Pipeline(pipeline_options(arguments)).reanalyze();
  const store::JournalCounts counts = store::count_journal_after(store::Reader(db).db(), journal_before);
  log::info("Reanalyzed the archive. Violations raised or revised: {}. Withdrawn: {}.", counts.raised,
            counts.withdrawn);
  return exit_ok;
}

store::Retention retention_of(const Arguments& arguments) {
  if (!arguments.has("before") && !arguments.has("max-size")) {
    const RetentionPolicy configured(arguments.config["retention"]);
    if (!configured.max_age && !configured.max_bytes) throw Error("say what to prune: --before, --max-size or both");
    return configured.retention();
  }
  store::Retention retention;
  if (arguments.has("before")) retention.before = parse_moment(arguments.text("before"));
  if (arguments.has("max-size")) retention.max_bytes = parse_size(arguments.text("max-size"));
  return retention;
}

int64_t prune_here(const Arguments& arguments, const store::Retention& retention) {
  store::require_database(arguments.text("db"));
  return Pipeline(maintenance_options(arguments.text("db"))).prune(retention);
}

int run_prune(const Arguments& arguments) {
  const std::string db = arguments.text("db");
  const store::Retention retention = retention_of(arguments);
  api::Request request{.method = "POST", .path = "/api/v1/prune"};
  if (retention.before) request.query.emplace_back("before", format_time(*retention.before));
  if (retention.max_bytes) request.query.emplace_back("maxSize", std::to_string(*retention.max_bytes));
  const std::optional<Value> answer = through_serve(db, request);
  log::info("Pruned {} events. Their violations stay.",
            answer ? (*answer)["pruned"].as_int() : prune_here(arguments, retention));
  return exit_ok;
}

int run_backup(const Arguments& arguments) {
  const std::string db = arguments.text("db"), copy = arguments.text("FILE");
  store::back_up(db, copy);
  log::info("Wrote {}. To go on ingesting into a restored copy, keep {}.key too.", copy, db);
  return exit_ok;
}

}  // namespace

void add_maintenance_commands(Commands& commands) {
  commands.push_back(
      {"reanalyze", "Apply today's rules and identities to the whole archive", {rules_option()}, run_reanalyze});
  commands.push_back(
      {"prune",
       "Remove old events, but not their violations",
       {{.names = "--before", .help = "Events older than this: 90d, a date or RFC 3339"},
        {.names = "--max-size", .help = "The oldest events, until the database is about this size: 20GB"}},
       run_prune});
  commands.push_back({"backup",
                      "Copy the database, also while it is being written",
                      {{.names = "FILE", .help = "A new file", .required = true}},
                      run_backup});
}

}  // namespace kw::cli
