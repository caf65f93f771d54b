#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analyzers/cel/program.hpp"
#include "analyzers/rules/document.hpp"
#include "analyzers/rules/rule.hpp"

namespace kw::rules {

// What the configuration's `rules` section says of rules once they are loaded.
class Settings {
 public:
  // Switches and re-grades `rules`. Throws Error, also for a name that fits none of them.
  Settings(const Node& section, const std::vector<std::shared_ptr<Rule>>& rules);

  // Re-grades the findings of one rule, and drops those that are excepted.
  void adjust(const Rule& rule, Context& context, Verdict& verdict) const;

 private:
  // Lists of glob patterns; a null one fits everything.
  struct Exception {
    Value rules, actors, clusters, namespaces, names, paths;
    std::vector<ResourcePattern> resources;
    std::optional<cel::Program> when;
  };

  static Exception parse_exception(const Node& entry);
  static bool covers(const Exception& exception, Context& context, Verdict& verdict, const std::string& rule);

  absl::flat_hash_map<std::string, Severity> written_severity_;  // of the rules that were re-graded
  std::vector<Exception> exceptions_;
};

}  // namespace kw::rules
