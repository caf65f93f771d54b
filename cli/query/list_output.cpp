#include "cli/query/list_output.hpp"

#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <thread>

#include "api/render/layouts.hpp"
#include "api/render/phrases.hpp"
#include "core/log.hpp"

namespace kw::cli {
namespace {

constexpr std::chrono::milliseconds watch_interval(250);
// A watch starts with this many of the latest items at most, as they are held to be printed oldest first.
constexpr int64_t max_watch_backlog = 1000;

void warn_of_blind_spots(const Value& metadata) {
  if (const Value& skipped = metadata["notEvaluated"]; skipped["count"].as_int() > 0) {
    log::warning("{}{} in this scope could not be evaluated, so there may be more; `kubewitness coverage` says why",
                 skipped["atLeast"].as_bool() ? "at least " : "", api::counted(skipped["count"].as_int(), "verdict"));
  }
  if (const int64_t unseen = metadata["changesNotShown"].as_int(); unseen > 0) {
    log::warning("at least {} could not be searched: the log does not show what changed",
                 api::counted(unseen, "applied edit"));
  }
  if (const Value& undecided = metadata["undecided"]; !undecided.is_null()) {
    log::warning("--where gave no answer for at least {}, left out here; for one: {}",
                 api::counted(undecided["count"].as_int(), "item"), undecided["reason"].as_string());
  }
  for (const Value& warning : metadata["warnings"].items()) log::warning("{}", warning.as_string());
}

[[noreturn]] void watch(const Client& client, std::string_view query, api::Pairs parameters,
                        api::ListPrinter& printer) {
  const int64_t limit = api::Parameters(parameters).number("limit").value_or(0);
  set_parameter(parameters, "limit",
                std::to_string(limit > 0 ? std::min(limit, max_watch_backlog) : max_watch_backlog));
  std::vector<api::Item> backlog;
  Value metadata = client.ask(query, parameters, [&](const api::Item& item) {
    backlog.push_back(item);
    return true;
  });
  warn_of_blind_spots(metadata);
  for (; !backlog.empty(); backlog.pop_back()) printer.add(backlog.back());

  set_parameter(parameters, "limit", "0");
  set_parameter(parameters, "continue", "");
  while (true) {
    printer.flush();
    std::this_thread::sleep_for(watch_interval);
    set_parameter(parameters, "after", std::string(metadata["latest"].as_string()));
    metadata = client.ask(query, parameters, [&](const api::Item& item) {
      printer.add(item);
      return true;
    });
  }
}

}  // namespace

std::vector<Option> joined(const std::vector<std::vector<Option>>& groups) {
  std::vector<Option> options;
  for (const std::vector<Option>& group : groups) options.insert(options.end(), group.begin(), group.end());
  return options;
}

std::vector<Option> output_options() {
  return {{.names = "-o,--output", .help = "table, wide, json, jsonl, yaml or csv", .fallback = "table"},
          {"--no-headers", "Leave out the header of a table or of CSV", Option::Takes::nothing}};
}

api::Format output_format(const Arguments& arguments) { return api::parse_format(arguments.text("output")); }

Option colour_option() {
  return {.names = "--color", .help = "When to use colour: auto, always or never", .fallback = "auto"};
}

api::Style output_style(const Arguments& arguments) {
  const std::string when = arguments.text("color");
  if (when != "auto" && when != "always" && when != "never")
    throw Error("--color: use auto, always or never, not '{}'", when);
  const char* opt_out = std::getenv("NO_COLOR");
  const bool wanted = isatty(STDOUT_FILENO) != 0 && (opt_out == nullptr || *opt_out == '\0');
  return {.colour = when == "auto" ? wanted : when == "always", .wide = output_format(arguments) == api::Format::wide};
}

void print_list(const Arguments& arguments, std::string_view query, api::Pairs parameters, const api::Layout& layout) {
  const Client client(arguments);
  const std::string count_by = api::Parameters(parameters).text("countBy");
  api::Format format = output_format(arguments);
  const bool watches = arguments.values.contains("watch") && arguments.has("watch");
  if (watches && !count_by.empty()) throw Error("--watch cannot be combined with --count-by");
  if (watches && format == api::Format::json) format = api::Format::jsonl;  // a document that never ends is of no use
  api::ListPrinter printer(format, count_by.empty() ? layout : api::count_layout(count_by),
                           !arguments.has("no-headers"));
  if (watches) watch(client, query, std::move(parameters), printer);

  int64_t listed = 0;
  const Value metadata = client.ask(query, parameters, [&](const api::Item& item) {
    printer.add(item);
    ++listed;
    return true;
  });
  printer.finish(metadata);
  report_on_list(query, metadata, listed);
}

void report_on_list(std::string_view query, const Value& metadata, int64_t listed) {
  std::fflush(stdout);
  if (listed == 0) log::info("no {} found", query);
  if (const std::string_view token = metadata["continue"].as_string(); !token.empty()) {
    log::info("the list was cut after {}; --limit 0 gives all, and --continue {} more", listed, token);
  }
  if (const int64_t groups = metadata["groups"].as_int(); groups > listed) {
    log::info("the list was cut after {} of {}; --limit 0 gives all", listed, groups);
  }
  warn_of_blind_spots(metadata);
}

}  // namespace kw::cli
