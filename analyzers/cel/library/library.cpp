#include "analyzers/cel/library/library.hpp"

#include <algorithm>

namespace kw::cel {
namespace {

std::span<const Overload> overloads_named(std::string_view name) {
  const std::vector<Overload>& all = all_overloads();
  const auto first = std::partition_point(all.begin(), all.end(), [&](const Overload& one) { return one.name < name; });
  return {first, std::find_if(first, all.end(), [&](const Overload& one) { return one.name != name; })};
}

}  // namespace

void Library::global(std::string_view name, std::initializer_list<Type> parameters, Apply apply, Cost cost) {
  overloads.push_back({name, false, parameters, apply, cost});
}

void Library::member(std::string_view name, std::initializer_list<Type> parameters, Apply apply, Cost cost) {
  overloads.push_back({name, true, parameters, apply, cost});
}

const std::vector<Overload>& all_overloads() {
  static const std::vector<Overload> overloads = [] {
    Library library;
    for (const auto add :
         {add_operators, add_conversions, add_optionals, add_time, add_strings, add_string_format, add_regex, add_lists,
          add_network, add_urls, add_quantities, add_semver, add_named_formats}) {
      add(library);
    }
    std::stable_sort(library.overloads.begin(), library.overloads.end(),
                     [](const Overload& a, const Overload& b) { return a.name < b.name; });
    return std::move(library.overloads);
  }();
  return overloads;
}

std::vector<const Overload*> find_overloads(std::string_view name, bool member, size_t arity) {
  std::vector<const Overload*> found;
  for (const Overload& overload : overloads_named(name)) {
    if (overload.member == member && overload.parameters.size() == arity) found.push_back(&overload);
  }
  return found;
}

bool is_builtin(std::string_view name) { return !overloads_named(name).empty(); }

Value object_text(Call& call) { return call[0].opaque()->to_json(); }

}  // namespace kw::cel
