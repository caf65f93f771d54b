#include "api/render/layouts.hpp"
#include "api/render/narratives.hpp"
#include "cli/analysis_options.hpp"
#include "cli/commands/commands.hpp"
#include "cli/query/list_output.hpp"
#include "core/log.hpp"

namespace kw::cli {
namespace {

using Narrate = std::function<std::string(const Value& item, const api::Style&)>;

Option object_option() {
  return {.names = "OBJECT",
          .help = "RESOURCE/NAME or RESOURCE NAME, such as deploy/web",
          .takes = Option::Takes::many,
          .required = true};
}

std::vector<Option> object_options(std::string_view query, const std::vector<Option>& own) {
  return joined({{object_option()}, own, query_options(query, {"resource", "name"})});
}

api::Pairs object_parameters(std::string_view query, const Arguments& arguments) {
  std::vector<std::string> words = arguments.all("OBJECT");
  if (const size_t slash = words.front().find('/'); words.size() == 1 && slash != std::string::npos) {
    words = {words.front().substr(0, slash), words.front().substr(slash + 1)};
  }
  if (words.size() != 2 || words[0].empty() || words[1].empty()) {
    throw Error("name one object as RESOURCE/NAME, such as deploy/web");
  }
  api::Pairs parameters = query_parameters(query, arguments);
  parameters.insert(parameters.end(), {{"resource", words[0]}, {"name", words[1]}});
  return parameters;
}

// Prose in place of a table.
void narrate_list(const Arguments& arguments, std::string_view query, const api::Pairs& parameters,
                  const Narrate& narrate) {
  const api::Style style = output_style(arguments);
  int64_t listed = 0;
  const Value metadata = Client(arguments).ask(query, parameters, [&](const api::Item& item) {
    api::print(narrate(item.record, style));
    ++listed;
    return true;
  });
  api::print(api::folded_text(metadata["folded"].as_int(), style));
  report_on_list(query, metadata, listed);
}

int run_history(const Arguments& arguments) {
  const api::Pairs parameters = object_parameters("history", arguments);
  if (api::is_table(output_format(arguments))) {
    narrate_list(arguments, "history", parameters, api::history_text);
  } else {
    print_list(arguments, "history", parameters, api::history_layout());
  }
  return exit_ok;
}

int run_blame(const Arguments& arguments) {
  print_list(arguments, "blame", object_parameters("blame", arguments), api::blame_layout());
  return exit_ok;
}

int run_show(const Arguments& arguments) {
  const std::string format = arguments.text("output");
  if (format != "yaml" && format != "json" && format != "jsonl")
    throw Error("show prints yaml, json or jsonl, not '{}'", format);
  const Value state = Client(arguments).ask("show", object_parameters("show", arguments));
  api::print_document(state["manifest"], api::parse_format(format));
  for (const Value& warning : state["warnings"].items()) log::warning("{}", warning.as_string());
  return exit_ok;
}

int run_explain(const Arguments& arguments) {
  constexpr std::string_view query = "explain/{auditID}";
  api::Pairs parameters = query_parameters(query, arguments);
  parameters.emplace_back("auditID", arguments.text("AUDIT_ID"));
  const api::Format format = output_format(arguments);
  if (format == api::Format::csv) throw Error("explain has no CSV form; use -o json");
  if (!api::is_table(format)) {
    print_list(arguments, query, parameters, {});
    return exit_ok;
  }
  narrate_list(arguments, query, parameters, [first = true](const Value& item, const api::Style& style) mutable {
    return (std::exchange(first, false) ? "" : "\n---\n\n") + api::explanation_text(item, style);
  });
  return exit_ok;
}

}  // namespace

void add_forensics_commands(Commands& commands) {
  const Option audit_id{.names = "AUDIT_ID", .help = "A request's audit ID, or a violation's id", .required = true};
  const Option manifest_format{.names = "-o,--output", .help = "yaml or json", .fallback = "yaml"};
  commands.push_back({"history", "Show an object's revisions: who changed what, with gaps and reverts",
                      object_options("history", joined({output_options(), {colour_option()}})), run_history});
  commands.push_back(
      {"blame", "Show who last set each field of an object", object_options("blame", output_options()), run_blame});
  commands.push_back({"show", "Print an object as it stood, ready for kubectl apply",
                      object_options("show", {manifest_format}), run_show});
  commands.push_back({"explain", "Show the chain behind a request: refusals, grants, tokens and shells",
                      joined({{audit_id, colour_option(), rules_option()},
                              output_options(),
                              query_options("explain/{auditID}", {"auditID"})}),
                      run_explain});
}

}  // namespace kw::cli
