// `rules backtest` and `rules export`.
#include <algorithm>

#include "analyzers/admission/export.hpp"
#include "analyzers/admission/manifests.hpp"
#include "analyzers/rules/rule_set.hpp"
#include "api/backtest.hpp"
#include "api/render/phrases.hpp"
#include "cli/analysis_options.hpp"
#include "cli/check_output.hpp"
#include "cli/commands/commands.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"

namespace kw::cli {
namespace {

api::Policies read_policies(const std::vector<std::string>& paths) {
  const std::vector<rules::Node> documents = admission::read_documents(paths);
  for (const rules::Node& document : documents) {
    if (document.has("pack")) document.fail("this is a rule pack; backtest what `rules export` makes of its rules");
  }
  api::Policies policies = admission::load_policies(documents);
  if (policies.empty()) throw Error("{} holds no ValidatingAdmissionPolicy", paths.front());
  return policies;
}

void print_table(std::string_view heading, const List& rows, std::vector<api::Column> columns) {
  if (rows.empty()) return;
  fmt::print("\n{}\n", heading);
  api::ListPrinter printer(api::Format::table, {.table = std::move(columns)});
  for (const Value& row : rows) printer.add({row});
  printer.finish({});
}

// `listing` is {"count", "items"}.
void print_listing(std::string_view heading, const Value& listing, std::vector<api::Column> columns) {
  const List& items = listing["items"].items();
  const int64_t count = listing["count"].as_int();
  const std::string cut = count > std::ssize(items) ? fmt::format("{} of ", items.size()) : "";
  columns.push_back({"OBJECT", api::object_phrase});
  columns.push_back(api::column("MESSAGE", "/message"));
  print_table(fmt::format("{} ({}{})", heading, cut, count), items, std::move(columns));
}

void print_backtest(const Value& report) {
  using api::column;
  const Value &refused = report["refused"], &origins = refused["byOrigin"];
  fmt::print("{}{}\n", shown(report["policy"]),
             report["bound"].as_bool() ? "" : " (no binding given: bound to everything)");
  fmt::print("Would have refused {} of {}: {} manual, {} automation, {} controller\n", shown(refused["count"]),
             api::counted(report["writes"].as_int(), "write"), shown(origins["manual"]), shown(origins["automation"]),
             shown(origins["controller"]));
  for (const Value& entry : report["notEvaluated"].items()) {
    fmt::print("Not evaluated on {}: {}\n", api::counted(entry["count"].as_int(), entry["of"].as_string()),
               shown(entry["reason"]));
  }
  print_table("By whom", refused["byActor"].items(),
              {column("WRITES", "/count"), column("ORIGIN", "/origin"), column("ACTOR", "/name")});
  print_listing("The latest of those writes", refused,
                {{"TIME", [](const Value& write) { return api::time_to_the_second(write["time"]); }},
                 {"ACTION", [](const Value& write) { return write["severity"] == "low" ? "warn" : "deny"; }},
                 {"ACTOR", [](const Value& write) { return api::actor_phrase(write["actor"]); }},
                 column("VERB", "/verb"),
                 column("OUTCOME", "/outcome")});
  print_listing("Objects that already break it, and could no longer be edited", report["uneditable"], {});
  print_listing("Objects that could still be edited, but not created again", report["unrepeatable"], {});
  fmt::print("\n");
}

int backtest(const Arguments& arguments) {
  const CheckOutput output(arguments);
  store::Selection selection{.cluster = arguments.text("cluster"), .ns = arguments.text("namespace")};
  if (arguments.has("since")) selection.since = parse_moment(arguments.text("since"));
  if (arguments.has("until")) selection.until = parse_moment(arguments.text("until"));
  const List reports =
      api::backtest(arguments.text("db"), read_policies(arguments.all("POLICY")),
                    analyzers::Identities(arguments.config["identities"]), selection, arguments.number("limit"));
  output.print(reports, print_backtest);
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
        CheckOutput::option()},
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
