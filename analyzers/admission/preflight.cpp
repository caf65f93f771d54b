#include "analyzers/admission/preflight.hpp"

#include <algorithm>

#include "analyzers/admission/manifests.hpp"
#include "analyzers/history/patch.hpp"
#include "analyzers/rules/pack.hpp"
#include "core/json.hpp"
#include "core/kinds.hpp"
#include "core/pointer.hpp"

namespace kw::admission {
namespace {

using analyzers::PatchType;

constexpr std::string_view last_applied = "/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration";

// For where the log has no object of the resource to go by.
constexpr std::string_view cluster_scoped[] = {"apiservices",
                                               "certificatesigningrequests",
                                               "clusterrolebindings",
                                               "clusterroles",
                                               "csidrivers",
                                               "customresourcedefinitions",
                                               "ingressclasses",
                                               "mutatingwebhookconfigurations",
                                               "namespaces",
                                               "nodes",
                                               "persistentvolumes",
                                               "priorityclasses",
                                               "runtimeclasses",
                                               "storageclasses",
                                               "validatingadmissionpolicies",
                                               "validatingadmissionpolicybindings",
                                               "validatingwebhookconfigurations"};

// `live` without what the last manifest set and the new one leaves out: the deleting half of a three-way merge.
Value without_dropped(const Value& live, const Value& last, const Value& wanted) {
  if (live.is_map() && last.is_map() && wanted.is_map()) {
    Members kept;
    for (const auto& [key, value] : live.members()) {
      const Value* given = wanted.find(key);
      if (given != nullptr || last.find(key) == nullptr)
        kept.push_back({key, without_dropped(value, last[key], wanted[key])});
    }
    return Value::map(std::move(kept));
  }
  if (!live.is_list() || !last.is_list() || !wanted.is_list()) return live;
  List kept;
  const std::string_view key = analyzers::item_key({&live, &last, &wanted});
  if (key.empty()) {
    std::ranges::copy_if(live.items(), std::back_inserter(kept), [&](const Value& item) {
      return std::ranges::count(last.items(), item) == 0 || std::ranges::count(wanted.items(), item) > 0;
    });
    return Value::list(std::move(kept));
  }
  const auto in_last = analyzers::pair_by_key(live.items(), last.items(), key);
  const auto in_wanted = analyzers::pair_by_key(live.items(), wanted.items(), key);
  for (size_t i = 0; i < live.items().size(); ++i) {
    const Value& item = live.items()[i];
    if (!in_last[i]) kept.push_back(item);
    if (in_last[i] && in_wanted[i])
      kept.push_back(without_dropped(item, last.items()[*in_last[i]], wanted.items()[*in_wanted[i]]));
  }
  return Value::list(std::move(kept));
}

// Generated and exported manifests have these, and applying them changes none.
Value without_server_fields(Value manifest) {
  for (const char* path : {"/status", "/metadata/creationTimestamp", "/metadata/managedFields", "/metadata/uid"}) {
    if (find_pointer(manifest, path) != nullptr) manifest = with_pointer(manifest, path, std::nullopt);
  }
  return manifest;
}

Value applied(const Value& live, const Value& manifest, std::string_view group, bool server_side) {
  if (server_side) return analyzers::apply_patch(live, manifest, PatchType::apply, "kubectl").value();
  const Value* recorded = find_pointer(live, last_applied);
  const Value last = recorded != nullptr ? try_parse_json(recorded->as_string()).value_or(Value()) : Value();
  const Value wanted = with_pointer(manifest, last_applied, Value(to_json(manifest)));
  const PatchType type = analyzers::possible_types(Value::map({}), group, false).front();
  return analyzers::apply_patch(without_dropped(live, without_server_fields(last), wanted), wanted, type).value();
}

// What someone did before says nothing of a manifest.
bool is_about_habits(const rules::Rule& rule) {
  const auto* written = dynamic_cast<const rules::PackRule*>(&rule);
  return written != nullptr && written->has_memory();
}

class Preflight {
 public:
  Preflight(const PreflightOptions& options, const rules::RuleSet& rules, Past& past,
            const analyzers::Identities& identities)
      : options_(options), rules_(rules), history_(past), identities_(identities) {}

  Value judge(const rules::Node& manifest) {
    const Proposal proposal = propose(manifest);
    ProposedWrite write(history_, identities_, proposal, options_.proposer, pending_);
    const std::optional<Value> changes = write.changes();
    const bool unchanged = changes && changes->items().empty();
    const rules::Verdict verdict = unchanged ? rules::Verdict() : rules_.evaluate(write.target(), write);
    if (proposal.old_object) pending_[proposal.key] = *proposal.object;

    List violations, unevaluated;
    for (const rules::Finding& finding : verdict.findings) {
      if (is_about_habits(rules_.at(finding.rule))) continue;
      violations.push_back(Value::map({{"advice", rules_.at(finding.rule).info.advice},
                                       {"message", finding.message},
                                       {"path", finding.path},
                                       {"rule", finding.rule},
                                       {"severity", name_of(finding.severity)}}));
    }
    for (const rules::Unevaluated& entry : verdict.unevaluated) {
      unevaluated.push_back(Value::map({{"reason", entry.reason}, {"rule", entry.rule}}));
    }
    return Value::map({{"action", unchanged ? "none" : name_of(write.target().operation)},
                       {"changes", changes.value_or(Value())},
                       {"notEvaluated", Value::list(std::move(unevaluated))},
                       {"object", to_value(proposal.key)},
                       {"violations", Value::list(std::move(violations))}});
  }

 private:
  Proposal propose(const rules::Node& node) {
    const ObjectKey key = key_of(node);
    const std::vector<ObjectId> found = key.name.empty() ? std::vector<ObjectId>() : history_.past().find_objects(key);
    const auto state = found.empty() ? std::nullopt : last_state(history_, found.front(), latest_time);
    Proposal proposal = state.value_or(Proposal{.key = key, .old_object = Value()});
    if (const auto earlier = pending_.find(key); earlier != pending_.end() && !key.name.empty()) {
      proposal.old_object = earlier->second;
    }
    Value manifest = with_pointer(without_server_fields(node.value()), "/metadata/namespace",
                                  key.ns.empty() ? std::nullopt : std::optional<Value>(key.ns));
    Value live = proposal.old_object.value_or(Value());
    // The log holds no Secret's values to compare with, and no output may show these.
    if (key.resource == "secrets" && key.group.empty()) {
      manifest = manifest.without("data").without("stringData");
      if (live.is_map()) live = with_pointer(live, last_applied, std::nullopt);
    }
    proposal.version = split_api_version(manifest["apiVersion"].as_string()).version;
    proposal.object = applied(live, manifest, key.group, options_.server_side);
    proposal.patch = manifest;
    return proposal;
  }

  ObjectKey key_of(const rules::Node& manifest) {
    const rules::Node metadata = manifest.require("metadata");
    ObjectKey key{.cluster = options_.cluster,
                  .group = std::string(split_api_version(manifest.value()["apiVersion"].as_string()).group)};
    const Resource& resource = resource_of(key, manifest["kind"].text());
    key.resource = resource.name;
    if (resource.namespaced) key.ns = metadata.has("namespace") ? metadata["namespace"].text() : options_.ns;
    if (!metadata.has("generateName") || metadata.has("name")) key.name = metadata.require("name").text();
    return key;
  }

  struct Resource {
    std::string name;
    bool namespaced = true;
  };

  // Manifests name kinds, and the log resources. The spelling that the log or a rule uses is the right one.
  const Resource& resource_of(ObjectKey pattern, const std::string& kind) {
    Resource& resource = resources_[{pattern.group, kind}];
    if (!resource.name.empty()) return resource;
    const std::vector<std::string> names = resource_names(kind);
    for (const std::string& name : names) {
      pattern.resource = name;
      const std::vector<ObjectId> logged = history_.past().find_objects(pattern);
      if (!logged.empty()) return resource = {name, !history_.past().object(logged.back()).ns.empty()};
    }
    const auto ruled =
        std::ranges::find_if(names, [&](const std::string& name) { return is_in_a_rule(pattern.group, name); });
    const std::string& name = ruled != names.end() ? *ruled : names.front();
    return resource = {name, std::ranges::count(cluster_scoped, name) == 0};
  }

  bool is_in_a_rule(std::string_view group, std::string_view resource) const {
    const auto names_it = [&](const rules::ResourcePattern& one) {
      return one.group == group && one.resource == resource;
    };
    return std::ranges::any_of(rules_.rules(), [&](const auto& rule) {
      return std::ranges::any_of(rule->info.matches, [&](const rules::Match& match) {
        return std::ranges::any_of(match.resources, names_it);
      });
    });
  }

  const PreflightOptions& options_;
  const rules::RuleSet& rules_;
  analyzers::History history_;
  const analyzers::Identities& identities_;
  ProposedWrite::Pending pending_;
  std::map<std::pair<std::string, std::string>, Resource> resources_;  // by group and kind
};

}  // namespace

List preflight(const std::vector<rules::Node>& documents, const PreflightOptions& options, const rules::RuleSet& rules,
               Past& past, const analyzers::Identities& identities) {
  Preflight run(options, rules, past, identities);
  List results;
  for (const rules::Node& manifest : objects_in(documents)) results.push_back(run.judge(manifest));
  return results;
}

}  // namespace kw::admission
