#include "analyzers/rules/functions.hpp"

#include <algorithm>

#include "analyzers/rules/fields.hpp"
#include "analyzers/rules/label_selector.hpp"
#include "analyzers/rules/match.hpp"
#include "analyzers/rules/schema.hpp"
#include "analyzers/rules/scope.hpp"
#include "core/json.hpp"
#include "core/pointer.hpp"
#include "core/text.hpp"

namespace kw::rules {
namespace {

using cel::Arguments;
using cel::Result;

Value to_value(const std::vector<Field>& fields) {
  List items;
  items.reserve(fields.size());
  for (const Field& field : fields) items.push_back(Value::map({{"path", field.path}, {"value", field.value}}));
  return Value::list(std::move(items));
}

// By resource, namespace and, if given, name.
Result lookup(Facts& facts, Arguments given) {
  ResourcePattern kind;
  try {
    kind = parse_resource(given[0].as_string());
  } catch (const Error& error) {
    return Result::error(error.what());
  }
  if (given.size() == 2) return Value::list(facts.list(kind.group, kind.resource, given[1].as_string()));
  return facts.get(kind.group, kind.resource, given[1].as_string(), given[2].as_string());
}

Result unknown_fields_at(Facts& /*facts*/, Arguments given) {
  const std::string_view type = given[2].as_string();
  if (!has_schema(type))
    return Result::error(fmt::format("no schema for '{}'; use PodTemplateSpec or a type in it", type));
  List items;
  for (const Field& within : select_fields(given[0], given[1].as_string())) {
    for (const UnknownField& unknown : unknown_fields(within, type)) {
      items.push_back(Value::map({{"hint", unknown.hint},
                                  {"key", unknown.key},
                                  {"keyedPath", keyed_path(given[0], unknown.field.path)},
                                  {"path", unknown.field.path},
                                  {"value", unknown.field.value},
                                  {"within", within.path}}));
    }
  }
  return Value::list(std::move(items));
}

Result value_at(Facts& /*facts*/, Arguments given) {
  const Value* found = find_pointer(given[0], given[1].as_string());
  return found != nullptr ? *found : Value();
}

struct Definition {
  const char* name;
  // A letter for each argument: `s` a string, `l` a list, `.` anything.
  std::string_view takes;
  Result (*call)(Facts&, Arguments);
};

constexpr Definition definitions[] = {
    {"lookup", "sss", lookup},
    {"lookupAll", "ss", lookup},
    {"lastSetBy", "s", [](Facts& facts, Arguments given) -> Result { return facts.last_set_by(given[0].as_string()); }},
    {"grantsUsed", "", [](Facts& facts, Arguments) -> Result { return Value::list(facts.grants_used()); }},
    {"notEvaluated", "s", [](Facts&, Arguments given) { return Result::unknown(std::string(given[0].as_string())); }},
    {"valueAt", ".s", value_at},
    {"fieldsAt", ".s",
     [](Facts&, Arguments given) -> Result { return to_value(select_fields(given[0], given[1].as_string())); }},
    {"missingFields", "..",
     [](Facts&, Arguments given) -> Result { return to_value(missing_fields(given[0], given[1])); }},
    {"unknownFields", ".ss", unknown_fields_at},
    {"pointer", "ss",
     [](Facts&, Arguments given) -> Result {
       return Value(child_pointer(given[0].as_string(), given[1].as_string()));
     }},
    {"parseJSON", "s",
     [](Facts&, Arguments given) -> Result { return try_parse_json(given[0].as_string()).value_or(Value()); }},
    {"matchesAny", "sl",
     [](Facts&, Arguments given) -> Result { return Value(matches_any(given[0].as_string(), given[1])); }},
    {"selects", "..", [](Facts&, Arguments given) -> Result { return Value(selects(given[0], given[1])); }},
    {"queryValues", "ss",
     [](Facts&, Arguments given) -> Result {
       return Value::strings(query_values(given[0].as_string(), given[1].as_string()));
     }},
};

Result call(const Definition& definition, cel::Context& context, Arguments given) {
  for (size_t i = 0; i < given.size(); ++i) {
    const char wanted = definition.takes[i];
    if ((wanted == 's' && !given[i].is_string()) || (wanted == 'l' && !given[i].is_list())) {
      return Result::error(fmt::format("argument {} of {}() must be a {}, not {}", i + 1, definition.name,
                                       wanted == 's' ? "string" : "list", cel::type_name(given[i])));
    }
  }
  return definition.call(static_cast<Scope&>(context).request().facts(), given);
}

}  // namespace

void add_rule_functions(cel::Environment& environment) {
  for (const Definition& definition : definitions) {
    environment.add(
        {.name = definition.name,
         .arity = definition.takes.size(),
         .call = [&definition](cel::Context& context, Arguments given) { return call(definition, context, given); }});
  }
}

bool matches_any(std::string_view text, const Value& patterns) {
  return std::any_of(patterns.items().begin(), patterns.items().end(),
                     [&](const Value& pattern) { return glob_match(pattern.as_string(), text); });
}

}  // namespace kw::rules
