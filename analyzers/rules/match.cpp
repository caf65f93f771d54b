#include "analyzers/rules/match.hpp"

#include <algorithm>

#include "analyzers/rules/document.hpp"
#include "core/text.hpp"

namespace kw::rules {
namespace {

constexpr std::array<std::string_view, 17> core_resources = {"bindings",
                                                             "componentstatuses",
                                                             "configmaps",
                                                             "endpoints",
                                                             "events",
                                                             "limitranges",
                                                             "namespaces",
                                                             "nodes",
                                                             "persistentvolumeclaims",
                                                             "persistentvolumes",
                                                             "pods",
                                                             "podtemplates",
                                                             "replicationcontrollers",
                                                             "resourcequotas",
                                                             "secrets",
                                                             "serviceaccounts",
                                                             "services"};

bool fits(std::string_view pattern, std::string_view text) { return pattern == "*" || pattern == text; }

bool any_matches(const std::vector<ResourcePattern>& patterns, const Target& target) {
  return std::any_of(patterns.begin(), patterns.end(), [&](const auto& pattern) { return pattern.matches(target); });
}

std::vector<ResourcePattern> parse_resources(const Node& list) {
  std::vector<ResourcePattern> patterns;
  for (const Node& item : list.one_or_many()) patterns.push_back(item.parsed(parse_resource));
  return patterns;
}

template <class Parser>
auto parse_set(const Node& list, Parser parser) {
  EnumSet<decltype(parser(""))> set;
  for (const Node& item : list.one_or_many()) set.insert(item.parsed(parser));
  if (set.empty()) list.fail("an empty list matches nothing");
  return set;
}

EnumSet<Verb> parse_verbs(const Node& list) {
  if (list.texts() == std::vector<std::string>{"*"}) {
    return {Verb::other, Verb::get,    Verb::list,
            Verb::watch, Verb::create, Verb::update,
            Verb::patch, Verb::remove, Verb::remove_collection};
  }
  return parse_set(list, [](std::string_view name) {
    const Verb verb = parse_verb(name);
    if (verb != Verb::other && verb != Verb::baseline) return verb;
    throw Error("unknown verb '{}'; use get, list, watch, create, update, patch, delete, deletecollection or *", name);
  });
}

void parse_origins(const Node& list, Match& match) {
  match.origins = {};
  match.missed_writes = false;
  for (const Node& item : list.one_or_many()) {
    if (item.text() == "unknown") {
      match.missed_writes = true;
    } else {
      match.origins.insert(item.parsed(parse_origin));
    }
  }
}

}  // namespace

bool ResourcePattern::matches(const Target& target) const {
  return fits(resource, target.resource) && fits(group, target.group) &&
         (fits(subresource, target.subresource) || (subresource.empty() && target.subresource == "scale"));
}

ResourcePattern parse_resource(std::string_view text) {
  const std::string_view whole = text.substr(0, text.find('/'));
  const std::string_view resource = whole.substr(0, whole.find('.'));
  const std::string_view group = whole.substr(std::min(resource.size() + 1, whole.size()));
  const std::string_view subresource = text.substr(std::min(whole.size() + 1, text.size()));
  const auto well_formed = [](std::string_view part) {
    return part == "*" || part.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") == std::string_view::npos;
  };
  if (resource.empty() || !well_formed(resource) || !well_formed(group) || !well_formed(subresource)) {
    throw Error("'{}' is not a resource; write the lower-case plural, as in pods, deployments.apps or pods/exec", text);
  }
  if (group.empty() && resource != "*" && !std::ranges::contains(core_resources, resource)) {
    throw Error("'{}' is not in the core group, so it needs its group, as in deployments.apps{}", resource,
                spelling_hint(resource, {core_resources.begin(), core_resources.end()}));
  }
  return {std::string(whole == "*" ? "*" : (group == "core" ? "" : group)), std::string(resource),
          std::string(subresource)};
}

std::string to_string(const ResourcePattern& pattern) {
  std::string text = pattern.resource;
  if (pattern.group != (pattern.resource == "*" ? "*" : ""))
    text += "." + (pattern.group.empty() ? "core" : pattern.group);
  return pattern.subresource.empty() ? text : text + "/" + pattern.subresource;
}

bool Match::matches(const Target& target) const {
  // A missed write shares its event with the next request, which is not to be judged twice.
  const bool action = (!on_edits() || operations.contains(target.operation)) &&
                      (verbs.empty() || (target.origin && verbs.contains(target.verb)));
  return action && (target.origin ? origins.contains(*target.origin) : missed_writes) &&
         outcomes.contains(target.outcome) && (control_plane || !target.control_plane) &&
         any_matches(resources, target) && !any_matches(except_resources, target);
}

void MatchFilter::add(const Match& match) {
  const bool controllers = match.origins.contains(Origin::controller);
  const std::array<bool, callers> takes = {controllers, match.origins.contains(Origin::automation),
                                           match.origins.contains(Origin::manual), match.missed_writes,
                                           controllers && match.control_plane};
  for (size_t caller = 0; caller < callers; ++caller) {
    for (size_t outcome = 0; outcome < outcomes; ++outcome) {
      if (!takes[caller] || !match.outcomes.contains(static_cast<Outcome>(outcome))) continue;
      actions_[caller][outcome].edits.insert(match.operations);
      if (!match.on_edits()) actions_[caller][outcome].requests.insert(match.verbs);
    }
  }
}

bool MatchFilter::may_match(const Target& target) const {
  const size_t origin = target.origin ? static_cast<size_t>(*target.origin) : missed_write;
  const Actions& actions = actions_[target.control_plane ? control_plane : origin][static_cast<size_t>(target.outcome)];
  return actions.edits.contains(target.operation) || actions.requests.contains(target.verb);
}

Match parse_match(const Node& entry) {
  entry.allow_keys({"resources", "exceptResources", "operations", "verbs", "origins", "outcomes", "controlPlane"});
  Match match;
  match.resources = parse_resources(entry.require("resources"));
  match.except_resources = parse_resources(entry["exceptResources"]);
  if (entry.has("verbs")) match.verbs = parse_verbs(entry["verbs"]);
  if (entry.has("operations")) {
    match.operations = parse_set(entry["operations"], parse_operation);
  } else if (entry.has("verbs")) {
    match.outcomes = {Outcome::applied};
  } else {
    match.operations = {Operation::create, Operation::update};
  }
  if (entry.has("origins")) parse_origins(entry["origins"], match);
  if (entry.has("outcomes")) match.outcomes = parse_set(entry["outcomes"], parse_outcome);
  match.control_plane = entry["controlPlane"].flag(true);
  return match;
}

Operation parse_operation(std::string_view name) {
  for (const Operation operation : {Operation::create, Operation::update, Operation::remove}) {
    if (name_of(operation) == name) return operation;
  }
  throw Error("unknown operation '{}'; use create, update (which covers patches) or delete", name);
}

std::string_view name_of(Operation operation) {
  switch (operation) {
    case Operation::create:
      return "create";
    case Operation::update:
      return "update";
    case Operation::remove:
      return "delete";
    default:
      return "";
  }
}

}  // namespace kw::rules
