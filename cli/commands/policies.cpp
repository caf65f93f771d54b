// `rules backtest` and `rules export`.
#include <algorithm>

#include "analyzers/admission/export.hpp"
#include "analyzers/rules/rule_set.hpp"
#include "api/backtest.hpp"
#include "cli/analysis_options.hpp"
#include "cli/check_output.hpp"
#include "cli/commands/commands.hpp"
#include "core/files.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"

namespace kw::cli {
namespace {

api::Policies read_policies(const std::vector<std::string>& paths) {
  std::vector<rules::Node> documents;
  for (const std::string& file : rules::rule_files(paths, {})) {
    for (const rules::Node& document : rules::Node::parse(read_file(file), file)) {
      if (document.has("pack")) document.fail("this is a rule pack; backtest what `rules export` makes of its rules");
      documents.push_back(document);
    }
  }
  api::Policies policies = admission::load_policies(documents);
  if (policies.empty()) throw Error("{} holds no ValidatingAdmissionPolicy", paths.front());
  return policies;
}

void print_rest(const Value& listing) {
  const int64_t rest = listing["count"].as_int() - std::ssize(listing["items"].items());
  if (rest > 0) fmt::print("  and {} more; --limit 0 lists all\n", rest);
}

void print_objects(const Value& listing, std::string_view heading) {
  if (listing["count"] == 0) return;
  fmt::print("\n{}: {}\n", heading, listing["count"].as_int());
  for (const Value& entry : listing["items"].items()) {
    fmt::print("  {}: {}\n", object_label(entry["object"]), shown(entry["message"]));
  }
  print_rest(listing);
}

void print_refused(const Value& refused) {
  if (refused["count"] == 0) return;
  fmt::print("\nBy whom:\n");
  for (const Value& actor : refused["byActor"].items()) {
    fmt::print("  {:>7}  {:<10}  {}\n", shown(actor["count"]), shown(actor["origin"]), shown(actor["name"]));
  }
  fmt::print("\nThe latest:\n");
  for (const Value& write : refused["items"].items()) {
    fmt::print("  {}  {} {} by {} ({}{}): {}\n", shown(write["time"]), shown(write["verb"]),
               object_label(write["object"]), shown(write["actor"]["name"]), shown(write["outcome"]),
               write["severity"] == "low" ? ", warning only" : "", shown(write["message"]));
  }
  print_rest(refused);
}

void print_backtest(const Value& report) {
  const Value &refused = report["refused"], &origins = refused["byOrigin"];
  fmt::print("{}{}\n", shown(report["policy"]),
             report["bound"].as_bool() ? "" : " (no binding given: bound to everything)");
  fmt::print("Would have refused {} of {} writes: {} manual, {} automation, {} controller\n", shown(refused["count"]),
             shown(report["writes"]), shown(origins["manual"]), shown(origins["automation"]),
             shown(origins["controller"]));
  for (const Value& entry : report["notEvaluated"].items()) {
    fmt::print("Not evaluated, {} {}: {}\n", shown(entry["count"]), shown(entry["of"]), shown(entry["reason"]));
  }
  print_refused(refused);
  print_objects(report["uneditable"], "Objects that already break it, and could no longer be edited");
  print_objects(report["unrepeatable"], "Objects that could still be edited, but not created again");
  fmt::print("\n");
}

int backtest(const Arguments& arguments) {
  store::Selection selection{.cluster = arguments.text("cluster"), .ns = arguments.text("namespace")};
  if (arguments.has("since")) selection.since = parse_moment(arguments.text("since"));
  if (arguments.has("until")) selection.until = parse_moment(arguments.text("until"));
  const List reports =
      api::backtest(arguments.text("db"), read_policies(arguments.all("POLICY")),
                    analyzers::Identities(arguments.config["identities"]), selection, arguments.number("limit"));
  print_results(arguments, reports, print_backtest);
  const auto found = [](const Value& report) {
    return report["refused"]["count"] != 0 || report["uneditable"]["count"] != 0;
  };
  return std::ranges::any_of(reports, found) ? exit_findings : exit_ok;
}

void list_exportable(const rules::RuleSet& loaded) {
  for (const auto& rule : loaded.rules()) {
    std::string answer = "yes";
    try {
      admission::export_rule(*rule, "Deny");
    } catch (const admission::Inexpressible& why) {
      answer = fmt::format("no: {}", why.what());
    }
    fmt::print("{:<36}  {}\n", printable(rule->info.id), printable(answer));
  }
}

std::string exported_text(const rules::Rule& rule, const std::string& action) {
  try {
    const admission::Exported exported = admission::export_rule(rule, action);
    std::string text = fmt::format("---\n# Made by `kubewitness rules export {}`.\n", rule.info.id);
    for (const std::string& note : exported.notes) text += fmt::format("# {}\n", note);
    return text + to_yaml(exported.policy) + "---\n" + to_yaml(exported.binding);
  } catch (const admission::Inexpressible& why) {
    throw Error("{} cannot be exported: {}", rule.info.id, why.what());
  }
}

int export_rules(const Arguments& arguments) {
  const std::string action = arguments.text("action");
  if (action != "Deny" && action != "Warn" && action != "Audit") {
    throw Error("--action: '{}' is not a validation action; use Deny, Warn or Audit", action);
  }
  const auto loaded = rules::load_rules(arguments.all("rules"), arguments.config["rules"]);
  if (!arguments.has("ID")) list_exportable(*loaded);
  std::string text;
  for (const std::string& id : arguments.all("ID")) text += exported_text(loaded->at(id), action);
  if (!text.empty() && !arguments.config["rules"]["exceptions"].items().empty()) {
    log::warning("the configuration's exceptions are not exported; give the binding matchResources for them");
  }
  fmt::print("{}", text);
  return exit_ok;
}

}  // namespace

void add_policy_commands(Commands& commands) {
  commands.push_back(
      {"rules backtest",
       "Show the past writes and existing objects that admission policies would refuse",
       {{.names = "POLICY",
         .help = "Files or folders of ValidatingAdmissionPolicies, their bindings and params; - is stdin",
         .takes = Option::Takes::many,
         .required = true},
        {.names = "--since", .help = "Only writes from this time, or this long ago"},
        {.names = "--until", .help = "Only writes up to this time, and objects as they stood then"},
        {.names = "--cluster", .help = "Only this cluster"},
        {.names = "-n,--namespace", .help = "Only this namespace"},
        {.names = "--limit", .help = "Entries in each list; 0 is all", .fallback = "20"},
        report_format_option()},
       backtest});
  commands.push_back(
      {"rules export",
       "Write rules as ValidatingAdmissionPolicies with bindings",
       {{.names = "ID", .help = "Rules to export; without any, lists which can be", .takes = Option::Takes::many},
        {.names = "--action", .help = "What the bindings do: Deny, Warn or Audit", .fallback = "Deny"},
        rules_option()},
       export_rules});
}

}  // namespace kw::cli
