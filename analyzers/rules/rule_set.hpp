#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/rules/rule.hpp"

namespace kw::rules {

class Settings;

class RuleSet final : public Rules {
 public:
  // `settings` may be null. Throws Error if two rules share an id.
  RuleSet(std::vector<std::shared_ptr<Rule>> rules, std::shared_ptr<const Settings> settings);

  // In the order they were loaded, disabled ones too. `info` has the configuration applied.
  const std::vector<std::shared_ptr<const Rule>>& rules() const { return rules_; }
  // Null if there is none.
  const Rule* find(std::string_view id) const;
  // Throws Error with the nearest spelling.
  const Rule& at(std::string_view id) const;

  bool watches(const Target& target) const override;
  Verdict evaluate(const Target& target, Facts& facts) const override;

 private:
  struct Candidates {
    std::vector<const Rule*> rules;
    MatchFilter filter;

    void add(const Rule& rule);
    bool watch(const Target& target) const;
  };

  void index(const Rule& rule);
  const Candidates& named_for(const Target& target) const;
  Verdict judge(Context& context) const;
  void run(const Rule& rule, Context& context, Verdict& verdict) const;

  std::vector<std::shared_ptr<const Rule>> rules_;
  std::shared_ptr<const Settings> settings_;
  absl::flat_hash_map<std::string, const Rule*> by_id_;
  absl::flat_hash_map<std::string, Candidates> by_resource_;
  Candidates for_any_resource_;
  std::vector<const Rule*> fallbacks_;
};

// The built-in packs, then the files and folders of `paths` and of the section's own `paths`, all under the
// configuration's `rules` section (which may be null). Throws Error naming the file, line and column.
std::shared_ptr<const RuleSet> load_rules(const std::vector<std::string>& paths, const Value& config_section);

// The files that `load_rules` would read, for callers that watch them for changes.
std::vector<std::string> rule_files(const std::vector<std::string>& paths, const Value& config_section);

}  // namespace kw::rules
