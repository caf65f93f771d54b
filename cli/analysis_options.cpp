#include "cli/analysis_options.hpp"

#include "analyzers/identity/identities.hpp"
#include "analyzers/rules/rule_set.hpp"

namespace kw::cli {

Option rules_option() {
  return {.names = "--rules", .help = "A further rule file or folder; repeatable", .takes = Option::Takes::many};
}

PipelineOptions pipeline_options(const Arguments& arguments) {
  return {.db = arguments.text("db"),
          .identities = std::make_shared<const analyzers::Identities>(arguments.config["identities"]),
          .rules = rules::load_rules(arguments.all("rules"), arguments.config["rules"])};
}

PipelineOptions maintenance_options(const std::string& db) {
  return {.db = db, .identities = std::make_shared<const analyzers::Identities>(), .rules = rules::load_rules({}, {})};
}

}  // namespace kw::cli
