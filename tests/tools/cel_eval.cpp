// Evaluates CEL for the conformance tests. Each line of input is {"expr", "bindings": {name: CEL}}; each line of output
// is {"error"} or {"value": [type, content]}, which keeps the types that JSON would lose.
#include <fmt/core.h>

#include <iostream>
#include <string>

#include "analyzers/cel/program.hpp"
#include "analyzers/cel/types.hpp"
#include "core/json.hpp"

namespace kw::cel {
namespace {

Value typed(const Value& value);

Value content(const Value& value) {
  List parts;
  switch (type_of(value)) {
    case Type::list:
      for (const Value& item : value.items()) parts.push_back(typed(item));
      return Value::list(std::move(parts));
    case Type::map:
      for (const auto& [key, item] : entries_of(value)) parts.push_back(Value::list({typed(key), typed(item)}));
      return Value::list(std::move(parts));
    case Type::real:
      return fmt::format("{}", value.as_double());
    default:
      return value;
  }
}

Value typed(const Value& value) { return Value::list({type_name(value), content(value)}); }

Value answer(const Value& question) {
  try {
    Environment environment;
    for (const Member& binding : question["bindings"].members())
      environment.define(binding.key, binding.value.as_string());
    Context context;
    const Result result = environment.compile(question["expr"].as_string()).evaluate(context);
    return Value::map({result.ok() ? Member{"value", typed(result.value)} : Member{"error", result.reason}});
  } catch (const CompileError& error) {
    return Value::map({{"error", error.what()}});
  }
}

}  // namespace
}  // namespace kw::cel

int main() {
  for (std::string line; std::getline(std::cin, line);) {
    fmt::print("{}\n", kw::to_json(kw::cel::answer(kw::parse_json(line))));
  }
}
