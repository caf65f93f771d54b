#include "api/query/filters.hpp"

#include "api/query/resource_names.hpp"
#include "core/json.hpp"
#include "core/pointer.hpp"
#include "core/text.hpp"

namespace kw::api {
namespace {

template <class Parse>
auto parse_each(const Parameters& parameters, std::string_view name, Parse parse) {
  std::vector<std::invoke_result_t<Parse, std::string>> values;
  for (const std::string& choice : parameters.choices(name)) values.push_back(Parameters::parsed(name, choice, parse));
  return values;
}

Verb parse_request_verb(std::string_view name) {
  const Verb verb = parse_verb(name);
  if (name_of(verb) == name && verb != Verb::baseline) return verb;
  throw Error("unknown verb '{}'; use one of get, list, watch, create, update, patch, delete, deletecollection, other",
              name);
}

std::vector<Severity> parse_severities(const Parameters& parameters) {
  std::vector<Severity> chosen = parse_each(parameters, "severity", parse_severity);
  const Severity least = parameters.get("minSeverity", parse_severity, Severity::info);
  if (least == Severity::info) return chosen;
  if (chosen.empty()) chosen = {Severity::low, Severity::medium, Severity::high, Severity::critical};
  std::erase_if(chosen, [&](Severity severity) { return severity < least; });
  if (chosen.empty()) throw StatusError(bad_request, "every chosen severity is below the minimum, {}", name_of(least));
  return chosen;
}

// Names of users and of RBAC objects may hold commas.
store::Patterns whole_values(const Parameters& parameters, std::string_view name) {
  store::Patterns values = parameters.all(name);
  std::erase(values, "");
  return values;
}

bool has_text(const std::optional<std::string>& wanted, const Value* value) {
  return !wanted || glob_match(*wanted, value != nullptr ? to_text(*value) : "null");
}

}  // namespace

std::vector<std::string_view> filter_parameters() {
  return {"since",  "until",   "cluster", "namespace", "resource", "name",       "actor",
          "origin", "outcome", "verb",    "rule",      "severity", "minSeverity"};
}

store::Filter parse_filter(Session& session, const Parameters& parameters) {
  store::Filter filter{.since = parameters.get("since", parse_moment, earliest_time),
                       .until = parameters.get("until", parse_moment, latest_time),
                       .clusters = parameters.choices("cluster"),
                       .namespaces = parameters.choices("namespace"),
                       .names = whole_values(parameters, "name"),
                       .actors = whole_values(parameters, "actor"),
                       .origins = parse_each(parameters, "origin", parse_origin),
                       .outcomes = parse_each(parameters, "outcome", parse_outcome),
                       .verbs = parse_each(parameters, "verb", parse_request_verb),
                       .rules = parameters.choices("rule"),
                       .severities = parse_severities(parameters)};
  if (filter.since > filter.until) {
    throw StatusError(bad_request, "since ({}) is later than until ({})", format_time(filter.since),
                      format_time(filter.until));
  }
  for (const std::string& name : parameters.choices("resource")) {
    for (store::ResourceChoice& choice : resources_named(session, name)) filter.resources.push_back(std::move(choice));
  }
  return filter;
}

ChangeFilter::ChangeFilter(const Parameters& parameters) : path_(parameters.text("path")) {
  if (!path_.empty() && !path_.starts_with('/')) {
    throw StatusError(bad_request, "path: '{}' is not a JSON Pointer, such as /spec/replicas", path_);
  }
  if (parameters.has("from")) from_ = parameters.text("from");
  if (parameters.has("to")) to_ = parameters.text("to");
}

bool ChangeFilter::allows_change(const Value& change) const {
  const std::string_view changed = change["path"].as_string();
  const Value *old_value = change.find("old"), *new_value = change.find("new");
  if (is_within(changed, path_)) return has_text(from_, old_value) && has_text(to_, new_value);
  if (!is_within(path_, changed)) return false;

  // A list or an item that changed as a whole holds the path.
  const std::string_view rest = std::string_view(path_).substr(changed.size());
  old_value = find_pointer(change["old"], rest);
  new_value = find_pointer(change["new"], rest);
  const bool differs = old_value != nullptr && new_value != nullptr ? *old_value != *new_value : old_value != new_value;
  return differs && has_text(from_, old_value) && has_text(to_, new_value);
}

bool ChangeFilter::allows(const Value& changes) const {
  return !is_set() || std::ranges::any_of(changes.items(), [&](const Value& change) { return allows_change(change); });
}

}  // namespace kw::api
