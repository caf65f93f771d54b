#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/event.hpp"
#include "core/record.hpp"

namespace kw::store {

// Any one of these may match, and `*` stands for any run of characters. No patterns match everything.
using Patterns = std::vector<std::string>;
bool allows(const Patterns& patterns, std::string_view text);
bool has_wildcard(const Patterns& patterns);

template <class Enum>
bool allows(const std::vector<Enum>& choices, const Enum& value) {
  return choices.empty() || std::ranges::contains(choices, value);
}

// A part that is not given matches any.
struct ResourceChoice {
  std::string resource;
  std::optional<std::string> group;
  std::optional<std::string> subresource;

  bool names(std::string_view api_group, std::string_view plural) const {
    return resource == plural && (!group || *group == api_group);
  }
};

// What a request was about.
struct Place {
  std::string_view cluster, group, resource, subresource, ns, name;
};

// The `object` of a record.
Value to_value(const Place& place);

// What a list is narrowed to. An empty part narrows nothing.
struct Filter {
  Time since = earliest_time;  // both ends are included
  Time until = latest_time;
  Patterns clusters, namespaces, names;
  std::vector<ResourceChoice> resources;
  Patterns actors;
  std::vector<Origin> origins;
  std::vector<Outcome> outcomes;
  std::vector<Verb> verbs;
  // Of a violation; other requests match through their violations.
  Patterns rules;
  std::vector<Severity> severities;

  bool names_objects() const { return !namespaces.empty() || !names.empty() || !resources.empty(); }
  bool names_violations() const { return !rules.empty() || !severities.empty(); }

  bool allows_place(const Place& place) const;
  // `actor` is that of a record. A service account, node or component also matches what others did as it.
  bool allows_actor(const Value& actor) const;
};

// A place in a list that is newest first.
struct Cursor {
  Time time = latest_time;
  std::string key;  // orders items of equal time
};

// Which part of a list to read.
struct Window {
  std::optional<Cursor> older_than;
  // If set, only what was stored after this position, in the order in which it was stored.
  std::optional<int64_t> after;
};

}  // namespace kw::store
