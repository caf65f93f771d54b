#include "analyzers/admission/preflight.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analyzers/admission/manifests.hpp"
#include "api/render/phrases.hpp"
#include "cli/analysis_options.hpp"
#include "cli/check_output.hpp"
#include "cli/commands/commands.hpp"
#include "store/reader.hpp"
#include "store/selection.hpp"

namespace kw::cli {
namespace {

// A wrong cluster would make every object look new, and pass.
std::string choose_cluster(store::Reader& reader, const std::string& wanted) {
  const std::vector<std::string> known = store::cluster_names(reader.db());
  if (wanted.empty() && known.size() <= 1) return known.empty() ? "default" : known.front();
  if (std::ranges::count(known, wanted) > 0) return wanted;
  throw Error("name the cluster with --cluster; the database has {}", fmt::join(known, ", "));
}

std::string action_phrase(const Value& result) {
  if (result["action"] == "none") return "unchanged";
  if (result["action"] == "create") return "new, as far as the log shows";
  if (result["changes"].is_null()) return "the log does not show its state";
  return api::counted(std::ssize(result["changes"].items()), "change");
}

void print_result(const Value& result) {
  fmt::print("{}: {}\n", shown(api::object_phrase(result)), action_phrase(result));
  for (const Value& violation : result["violations"].items()) {
    fmt::print("  {} {}: {}\n", shown(violation["severity"]), shown(violation["rule"]), shown(violation["message"]));
  }
  std::set<std::string> advice;
  for (const Value& violation : result["violations"].items()) {
    const std::string text = shown(violation["advice"]);
    if (!text.empty() && advice.insert(text).second) fmt::print("  advice: {}\n", text);
  }
  for (const Value& entry : result["notEvaluated"].items()) {
    fmt::print("  not evaluated {}: {}\n", shown(entry["rule"]), shown(entry["reason"]));
  }
}

int run(const Arguments& arguments) {
  const CheckOutput output(arguments);
  const Severity threshold = parse_severity(arguments.text("fail-on"));
  const auto loaded = rules::load_rules(arguments.all("rules"), arguments.config["rules"]);
  const std::vector<rules::Node> manifests = admission::read_documents(arguments.all("filename"));
  store::Reader reader(arguments.text("db"));
  const admission::PreflightOptions options{
      .cluster = choose_cluster(reader, arguments.text("cluster")),
      .ns = arguments.text("namespace"),
      .proposer = {arguments.text("as"), arguments.all("as-group"), parse_origin(arguments.text("origin"))},
      .server_side = arguments.has("server-side")};
  const List results =
      admission::preflight(manifests, options, *loaded, reader, analyzers::Identities(arguments.config["identities"]));
  output.print(results, print_result);

  const auto counts = [&](const Value& violation) {
    return parse_severity(violation["severity"].as_string()) >= threshold;
  };
  const auto fails = [&](const Value& result) { return std::ranges::any_of(result["violations"].items(), counts); };
  return std::ranges::any_of(results, fails) ? exit_findings : exit_ok;
}

}  // namespace

void add_preflight_command(Commands& commands) {
  commands.push_back(
      {"preflight",
       "Judge manifests against the last known state, before they are applied",
       {{.names = "-f,--filename",
         .help = "A manifest or a folder of them; - is stdin",
         .takes = Option::Takes::many,
         .required = true},
        {.names = "-n,--namespace", .help = "For manifests that name none", .fallback = "default"},
        {.names = "--cluster", .help = "Needed if the database holds several"},
        {.names = "--server-side", .help = "As `kubectl apply --server-side`", .takes = Option::Takes::nothing},
        {.names = "--as", .help = "Who would apply them", .fallback = admission::Proposer().name},
        {.names = "--as-group", .help = "A group of theirs; repeatable", .takes = Option::Takes::many},
        {.names = "--origin", .help = "manual, automation or controller", .fallback = "manual"},
        {.names = "--fail-on", .help = "Exit with 1 on a violation of this severity or above", .fallback = "low"},
        rules_option(),
        CheckOutput::option()},
       run});
}

}  // namespace kw::cli
