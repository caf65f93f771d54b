#include <algorithm>
#include <filesystem>

#include "analyzers/admission/policy.hpp"
#include "analyzers/rules/pack.hpp"
#include "analyzers/rules/rule_set.hpp"
#include "analyzers/rules/settings.hpp"
#include "core/asset.hpp"
#include "core/files.hpp"
#include "core/json.hpp"

namespace kw::assets {
std::vector<Asset> rule_packs();
}

namespace kw::rules {
namespace {

namespace fs = std::filesystem;
using AllRules = std::vector<std::shared_ptr<Rule>>;

// Hidden entries are left out: a mounted ConfigMap has each file a second time, under "..data".
void add_folder(const fs::path& folder, std::vector<std::string>& files) {
  std::vector<fs::path> entries(fs::directory_iterator(folder), {});
  std::sort(entries.begin(), entries.end());
  for (const fs::path& entry : entries) {
    if (entry.filename().string().starts_with('.')) continue;
    if (fs::is_directory(fs::symlink_status(entry))) {
      add_folder(entry, files);
    } else if (entry.extension() == ".yaml" || entry.extension() == ".yml" || entry.extension() == ".json") {
      files.push_back(entry.string());
    }
  }
}

Node section_node(const Value& config_section) {
  Node section("the configuration's 'rules'", config_section);
  section.allow_keys({"paths", "disable", "enable", "severity", "params", "exceptions"});
  return section;
}

}  // namespace

std::vector<std::string> rule_files(const std::vector<std::string>& paths, const Value& config_section) {
  std::vector<std::string> given = section_node(config_section)["paths"].texts();
  given.insert(given.end(), paths.begin(), paths.end());
  std::vector<std::string> files;
  for (const std::string& path : given) {
    if (fs::is_directory(path)) {
      add_folder(path, files);
    } else if (!std::ranges::contains(files, path)) {
      files.push_back(path);
    }
  }
  return files;
}

std::shared_ptr<const RuleSet> load_rules(const std::vector<std::string>& paths, const Value& config_section) {
  const Node section = section_node(config_section);
  AllRules rules;
  std::vector<std::string> pack_names;
  const auto add_pack = [&](const Node& definition, bool compile_now) {
    const auto pack = std::make_shared<const Pack>(definition, section["params"][definition["pack"].text()]);
    pack_names.push_back(pack->name());
    for (const std::shared_ptr<PackRule>& rule : rules_of(pack)) {
      if (compile_now) rule->logic();
      rules.push_back(rule);
    }
  };

  for (const Asset& asset : assets::rule_packs())
    add_pack(Node(std::string(built_in), parse_json(asset.content)), false);
  std::vector<Node> manifests;
  for (const std::string& file : rule_files(paths, config_section)) {
    for (const Node& document : Node::parse(read_file(file), file)) {
      if (document.has("kind")) {
        manifests.push_back(document);
      } else {
        add_pack(document, true);
      }
    }
  }
  for (const auto& policy : admission::load_policies(manifests)) rules.push_back(policy);

  section["params"].allow_keys({pack_names.begin(), pack_names.end()});
  auto settings = std::make_shared<const Settings>(section, rules);
  return std::make_shared<const RuleSet>(std::move(rules), std::move(settings));
}

}  // namespace kw::rules
