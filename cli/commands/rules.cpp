#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <algorithm>

#include "analyzers/rules/pack.hpp"
#include "analyzers/rules/rule_set.hpp"
#include "analyzers/rules/test_cases.hpp"
#include "cli/analysis_options.hpp"
#include "cli/commands/commands.hpp"
#include "cli/query/list_output.hpp"
#include "core/text.hpp"

namespace kw::cli {
namespace {

// Files may be given bare, or as to every other command.
std::vector<std::string> paths_in(const Arguments& arguments) {
  std::vector<std::string> paths = arguments.all("rules");
  paths.insert(paths.end(), arguments.all("PATH").begin(), arguments.all("PATH").end());
  return paths;
}

std::shared_ptr<const rules::RuleSet> load(const Arguments& arguments) {
  return rules::load_rules(paths_in(arguments), arguments.config["rules"]);
}

Value to_record(const rules::Rule& rule) {
  const rules::RuleInfo& info = rule.info;
  std::vector<std::string> resources;
  for (const rules::Match& match : info.matches) {
    for (const rules::ResourcePattern& pattern : match.resources) {
      const std::string name = to_string(pattern);
      if (!std::ranges::contains(resources, name)) resources.push_back(name);
    }
  }
  const auto* written = dynamic_cast<const rules::PackRule*>(&rule);
  return Value::map({{"id", info.id},
                     {"severity", name_of(info.severity)},
                     {"enabled", info.enabled},
                     {"pack", info.pack},
                     {"packDescription", written != nullptr ? written->pack().definition()["description"].text() : ""},
                     {"source", info.source},
                     {"description", info.description},
                     {"advice", info.advice},
                     {"attack", Value::strings(info.attack)},
                     {"controls", Value::strings(info.controls)},
                     {"resources", Value::strings(resources)},
                     {"needsBodies", rule.needs_bodies()},
                     {"params", written != nullptr ? written->pack().params() : Value::map({})}});
}

api::Layout rule_layout() {
  const auto joined = [](const char* header, const char* key) {
    return api::Column{header, [key](const Value& rule) { return absl::StrJoin(rule[key].as_strings(), ","); }, true};
  };
  const std::vector<api::Column> columns = {
      api::column("ID", "/id"),       api::column("SEVERITY", "/severity"),      api::column("ENABLED", "/enabled"),
      api::column("PACK", "/pack"),   api::column("SOURCE", "/source", true),    joined("ATT&CK", "attack"),
      joined("CONTROLS", "controls"), api::column("DESCRIPTION", "/description")};
  return {.table = columns, .csv = columns};
}

int list(const Arguments& arguments) {
  api::ListPrinter printer(output_format(arguments), rule_layout(), !arguments.has("no-headers"));
  const auto loaded = load(arguments);
  for (const auto& rule : loaded->rules()) printer.add({to_record(*rule)});
  printer.finish(Value::map({}));
  return exit_ok;
}

int check(const Arguments& arguments) {
  const auto loaded = load(arguments);
  size_t added = 0;
  for (const auto& rule : loaded->rules()) added += rule->info.source != rules::built_in ? 1 : 0;
  fmt::print("{} rules are valid: {} built in, {} added\n", loaded->rules().size(), loaded->rules().size() - added,
             added);
  return exit_ok;
}

int test(const Arguments& arguments) {
  const std::vector<std::string> files = rules::rule_files(paths_in(arguments), arguments.config["rules"]);
  if (files.empty() && !paths_in(arguments).empty()) throw Error("no .yaml, .yml or .json file is there");
  const rules::TestReport report = rules::run_test_cases(files, arguments.all("rule"));
  if (report.rules == 0) throw Error("there is no rule to test; only rule packs have test cases");
  for (const std::string& failure : report.failures) fmt::print("FAIL {}\n", printable(failure));
  fmt::print("{} rules, {} cases, {} failed\n", report.rules, report.cases, report.failures.size());
  return report.failures.empty() ? exit_ok : exit_findings;
}

std::vector<Option> with_files(std::vector<Option> options) {
  options.push_back({.names = "PATH", .help = "Rule files or folders", .takes = Option::Takes::many});
  options.push_back(rules_option());
  return options;
}

}  // namespace

void add_rules_commands(Commands& commands) {
  commands.push_back({"rules list", "List the built-in rules and your own", with_files(output_options()), list});
  commands.push_back({"rules check", "Check rule files and the configuration's rules section", with_files({}), check});
  commands.push_back(
      {"rules test", "Run the test cases of your rules, or of the built-in ones if you give none",
       with_files({{.names = "--rule", .help = "Only rules whose id fits this pattern", .takes = Option::Takes::many}}),
       test});
}

}  // namespace kw::cli
