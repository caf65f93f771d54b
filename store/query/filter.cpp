#include "store/query/filter.hpp"

#include "core/text.hpp"

namespace kw::store {

bool allows(const Patterns& patterns, std::string_view text) {
  return patterns.empty() ||
         std::ranges::any_of(patterns, [&](const std::string& pattern) { return glob_match(pattern, text); });
}

bool has_wildcard(const Patterns& patterns) {
  return std::ranges::any_of(patterns, [](const std::string& each) { return each.contains('*'); });
}

Value to_value(const Place& place) {
  return to_value(ObjectKey{"", std::string(place.group), std::string(place.resource), std::string(place.ns),
                            std::string(place.name)});
}

bool Filter::allows_place(const Place& place) const {
  const auto is_chosen = [&](const ResourceChoice& choice) {
    return choice.names(place.group, place.resource) &&
           (!choice.subresource || *choice.subresource == place.subresource);
  };
  return (resources.empty() || std::ranges::any_of(resources, is_chosen)) && allows(clusters, place.cluster) &&
         allows(namespaces, place.ns) && allows(names, place.name);
}

bool Filter::allows_actor(const Value& actor) const {
  if (actors.empty()) return true;
  const std::string_view acted_as = actor["as"].as_string();
  return !actor.is_null() &&
         (allows(actors, actor["name"].as_string()) || (acted_as.starts_with("system:") && allows(actors, acted_as)));
}

}  // namespace kw::store
