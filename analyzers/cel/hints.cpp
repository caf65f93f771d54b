#include "analyzers/cel/hints.hpp"

#include <set>

#include "analyzers/cel/library/library.hpp"
#include "analyzers/cel/syntax.hpp"
#include "core/text.hpp"

namespace kw::cel {
namespace {

struct Shape {
  std::string_view name;
  bool member = false;
  size_t arity = 0;
};

// The forms that the compiler knows by name, so that no table lists them.
constexpr Shape special_forms[] = {
    {"has", false, 1},      {"all", true, 3},           {"exists", true, 3},       {"exists_one", true, 3},
    {"existsOne", true, 4}, {"map", true, 3},           {"filter", true, 3},       {"sortBy", true, 3},
    {"optMap", true, 3},    {"optFlatMap", true, 3},    {"hasValue", true, 1},     {"or", true, 2},
    {"orValue", true, 2},   {"transformList", true, 4}, {"transformMap", true, 4}, {"transformMapEntry", true, 4}};

std::vector<Shape> every_function(const Environment& environment) {
  std::vector<Shape> shapes;
  for (const auto& symbol : environment.symbols()) {
    if (symbol->is_function) shapes.push_back({symbol->name, symbol->function.member, symbol->function.arity});
  }
  shapes.insert(shapes.end(), std::begin(special_forms), std::end(special_forms));
  for (const Overload& overload : all_overloads()) {
    shapes.push_back({overload.name, overload.member, overload.parameters.size()});
  }
  return shapes;
}

// "_.split(_, _)"
std::string usage(const Shape& shape) {
  std::string arguments;
  for (size_t i = shape.member ? 1 : 0; i < shape.arity; ++i) arguments += arguments.empty() ? "_" : ", _";
  return fmt::format("{}{}({})", shape.member ? "_." : "", shape.name, arguments);
}

}  // namespace

std::string unknown_name_problem(const Environment& environment, const std::vector<std::string>& locals,
                                 const std::string& name, const std::string& field) {
  std::vector<std::string_view> names(locals.begin(), locals.end());
  std::vector<std::string_view> members;  // where `name` is the first part of dotted names, their second parts
  for (const auto& symbol : environment.symbols()) {
    if (symbol->is_function) continue;
    const std::string_view full = symbol->name;
    names.push_back(full.substr(0, full.find('.')));
    if (full.starts_with(name + ".")) members.push_back(full.substr(name.size() + 1));
  }
  if (members.empty()) return fmt::format("unknown variable '{}'{}", name, spelling_hint(name, names));
  if (field.empty()) return fmt::format("'{0}' needs a name after it, as in {0}.{1}", name, members.front());
  return fmt::format("unknown variable '{}.{}'{}", name, printable(field), spelling_hint(field, members));
}

std::string unknown_function_problem(const Environment& environment, std::string_view name, bool member, size_t arity) {
  std::vector<std::string_view> names;
  std::set<std::string> usages;
  for (const Shape& shape : every_function(environment)) {
    if (precedence(shape.name) == 0) names.push_back(shape.name);
    if (shape.name == name) usages.insert(usage(shape));
  }
  if (usages.empty()) return fmt::format("unknown function '{}'{}", name, spelling_hint(name, names));
  std::string choices;
  for (const std::string& choice : usages) choices += (choices.empty() ? "" : " or ") + choice;
  return fmt::format("there is no {}; use {}", usage({name, member, arity}), choices);
}

}  // namespace kw::cel
