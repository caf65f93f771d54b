#include "api/render/layouts.hpp"
#include "cli/analysis_options.hpp"
#include "cli/commands/commands.hpp"
#include "cli/query/list_output.hpp"
#include "core/log.hpp"
#include "core/record.hpp"

namespace kw::cli {
namespace {

std::vector<Option> list_options(std::string_view query, const std::vector<Option>& own) {
  const Option everywhere{"-A,--all-namespaces", "In every namespace, which is the default", Option::Takes::nothing};
  return joined({own, output_options(), {everywhere}, query_options(query)});
}

// A plain table has no column for what the full view adds, and that takes time to find.
int run_list(const Arguments& arguments, std::string_view query, const api::Layout& layout) {
  const api::Format format = output_format(arguments);
  const bool has_columns = api::is_table(format) || format == api::Format::csv;
  api::Pairs parameters = query_parameters(query, arguments);
  if (query == "events" ? has_columns : format == api::Format::table) parameters.emplace_back("view", "summary");
  print_list(arguments, query, std::move(parameters), layout);
  return exit_ok;
}

// Asked apart from the list, since its limit may have cut the worst violation off.
bool has_violation_from(Severity least, const Arguments& arguments) {
  api::Pairs parameters = query_parameters("violations", arguments);
  set_parameter(parameters, "countBy", "severity");
  if (!arguments.has("triage")) set_parameter(parameters, "triage", "open,acknowledged");
  set_parameter(parameters, "limit", "0");
  set_parameter(parameters, "continue", "");
  bool found = false;
  Client(arguments).ask("violations", parameters, [&](const api::Item& group) {
    found |= parse_severity(group.record["value"].as_string()) >= least;
    return true;
  });
  return found;
}

int run_violations(const Arguments& arguments) {
  if (!arguments.has("fail-on")) return run_list(arguments, "violations", api::violation_layout());
  const Severity least = parse_severity(arguments.text("fail-on"));
  if (arguments.has("watch")) throw Error("--fail-on cannot be combined with --watch");
  run_list(arguments, "violations", api::violation_layout());
  if (!has_violation_from(least, arguments)) return exit_ok;
  log::info("failing: there are violations of severity {} or higher", name_of(least));
  return exit_findings;
}

// The profile, and in prose also the latest edits, which the other formats leave to `edits --actor`.
int run_actor(const Arguments& arguments) {
  const api::Format format = output_format(arguments);
  api::Pairs parameters = query_parameters("actors", arguments);
  set_parameter(parameters, "actor", arguments.text("NAME"));
  api::Pairs of_profile = query_parameters("actors/{actor}", arguments);
  set_parameter(of_profile, "actor", arguments.text("NAME"));
  if (format == api::Format::csv) {
    print_list(arguments, "actors", parameters, api::actor_layout());
    return exit_ok;
  }
  const Value profile = Client(arguments).ask("actors/{actor}", of_profile);
  if (!api::is_table(format)) {
    api::print_document(profile, format);
    return exit_ok;
  }
  api::print(api::actor_text(profile, output_style(arguments)) + "\nEdits\n");
  print_list(arguments, "edits", parameters, api::edit_layout());
  return exit_ok;
}

int run_actors(const Arguments& arguments) {
  if (arguments.has("NAME")) return run_actor(arguments);
  print_list(arguments, "actors", query_parameters("actors", arguments), api::actor_layout());
  return exit_ok;
}

}  // namespace

void add_list_commands(Commands& commands) {
  const Option watch{"-w,--watch", "Print the latest, oldest first, and then each new one", Option::Takes::nothing};
  const Option fail_on{"--fail-on",
                       "Exit with 1 on an open or acknowledged violation this severe or more, such as high"};
  commands.push_back({"violations", "List the rules' findings, newest first",
                      list_options("violations", {watch, fail_on, rules_option()}), run_violations});
  commands.push_back({"edits", "List writes with who made them and what they changed, newest first",
                      list_options("edits", {watch}), [](const Arguments& arguments) {
                        return run_list(arguments, "edits", api::edit_layout(arguments.text("path")));
                      }});
  commands.push_back({"events", "List audit events, newest first", list_options("events", {watch}),
                      [](const Arguments& arguments) { return run_list(arguments, "events", api::event_layout()); }});
  commands.push_back({"actors", "List who was active, or show one actor's credentials, clients and deeds",
                      list_options("actors", {{"NAME", "The one actor to show"}, colour_option()}), run_actors});
}

}  // namespace kw::cli
