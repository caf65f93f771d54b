#include "analyzers/cel/compiler.hpp"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "analyzers/cel/hints.hpp"
#include "analyzers/cel/lexer.hpp"
#include "analyzers/cel/nodes.hpp"
#include "analyzers/cel/syntax.hpp"
#include "core/text.hpp"

namespace kw::cel {
namespace {

using Kind = Expression::Kind;

// Definitions and functions nest, so these bound a program together with all that it uses. They keep evaluation, and
// the recursion over any value that it builds, far from the end of the stack.
constexpr int max_height = 1'000;
constexpr int max_wrappers = 5'000;

// What compiling may spend on constant parts. The rest is left for evaluation.
constexpr int64_t folding_budget = 200'000;

// What a field means in the spelling that Kubernetes gives to names that CEL cannot select; "" if nothing else.
std::string unescaped_field(const std::string& field) {
  if (!field.contains("__")) return "";
  std::string plain =
      absl::StrReplaceAll(field, {{"__dash__", "-"}, {"__dot__", "."}, {"__slash__", "/"}, {"__underscores__", "__"}});
  const bool keyword = plain == field && field.size() > 4 && field.starts_with("__") && field.ends_with("__");
  return keyword ? field.substr(2, field.size() - 4) : plain;
}

template <class Item>
void sort_distinct(std::vector<Item>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

class Compiler {
 public:
  Compiler(const Environment& environment, std::string_view source, std::vector<std::string> parameters)
      : environment_(environment), locals_(std::move(parameters)), folding_(no_variables_, folding_budget) {
    program_.source = source;
    program_.locals = locals_.size();
  }

  Compiled finish() && {
    const Expression root = parse(program_.source);
    program_.root = lower(root);
    program_.height += root.height;
    program_.wrappers += wrappers_of_definitions_;
    if (program_.height > max_height || program_.wrappers > max_wrappers) {
      reject(root, "too deeply nested, counting the variables and functions that it uses; simplify it");
    }
    sort_distinct(program_.mentions);
    sort_distinct(program_.calls);
    return std::move(program_);
  }

 private:
  struct PathParts {
    NodePtr subject;
    std::vector<Step> steps;
  };

  NodePtr lower(const Expression& expression) {
    switch (expression.kind) {
      case Kind::literal:
        return constant_node(expression.value);
      case Kind::name:
      case Kind::select:
      case Kind::index: {
        PathParts path = lower_path(expression, nullptr);
        return path.steps.empty() ? std::move(path.subject) : path_node(std::move(path.subject), std::move(path.steps));
      }
      case Kind::call:
        return expression.text == "has" ? lower_has(expression) : lower_call(expression, expression.text, 0);
      case Kind::method:
        return macro_variables(expression) > 0 ? lower_macro(expression) : lower_method(expression);
      case Kind::operation:
        return lower_operation(expression);
      default:
        return lower_aggregate(expression);
    }
  }

  Nodes lower_operands(const Expression& expression, size_t first = 0) {
    Nodes nodes;
    for (size_t i = first; i < expression.operands.size(); ++i) nodes.push_back(lower(expression.operands[i]));
    return nodes;
  }

  // `taken_by` is the selection or index that `expression` is the subject of, if any.
  PathParts lower_path(const Expression& expression, const Expression* taken_by) {
    if (expression.kind != Kind::name && expression.kind != Kind::select && expression.kind != Kind::index) {
      return {lower(expression)};
    }
    if (NodePtr named = lower_name(expression, taken_by)) return {std::move(named)};
    if (expression.kind == Kind::name) {
      const std::string field = taken_by != nullptr && taken_by->kind == Kind::select ? taken_by->text : "";
      reject(expression, unknown_name_problem(environment_, locals_, expression.text, field));
    }
    PathParts path = lower_path(expression.operands[0], &expression);
    const bool is_field = expression.kind == Kind::select;
    path.steps.push_back({.key = is_field ? constant_node(expression.text) : lower(expression.operands[1]),
                          .optional = expression.optional,
                          .unescaped = unescaped_field(expression.text)});
    return path;
  }

  // Null unless all of `expression` is one name, dotted or not.
  NodePtr lower_name(const Expression& expression, const Expression* taken_by) {
    const bool optional = expression.kind == Kind::select && expression.optional;
    const std::string name =
        optional ? dotted_name(expression.operands[0]) + "." + expression.text : dotted_name(expression);
    if (const auto local = find_local(name.substr(0, name.find('.')))) {
      return expression.kind == Kind::name ? local_node(*local) : nullptr;
    }
    const auto symbol = find_value(environment_, name);
    if (!symbol) {
      const auto type = type_named(name);
      return type ? constant_node(make<TypeValue>(*type)) : nullptr;
    }
    NodePtr value = symbol->body ? use_definition(symbol->body) : use_variable(*symbol, taken_by);
    if (!optional) return value;
    Nodes arguments;
    arguments.push_back(std::move(value));
    return builtin_node(find_overloads("optional.of", false, 1), std::move(arguments));
  }

  std::optional<size_t> find_local(std::string_view name) const {
    const auto found = std::find(locals_.rbegin(), locals_.rend(), name);
    return found != locals_.rend() ? std::optional<size_t>(locals_.rend() - found - 1) : std::nullopt;
  }

  NodePtr use_variable(const Symbol& variable, const Expression* taken_by) {
    std::string field;
    if (taken_by != nullptr) {
      field = taken_by->kind == Kind::select ? taken_by->text : taken_by->operands[1].value.as_string();
    }
    const std::vector<std::string>& known = variable.fields;
    if (!field.empty() && !known.empty() && !std::ranges::contains(known, field)) {
      reject(*taken_by, fmt::format("'{}' has no field '{}'{}", variable.name, printable(field),
                                    spelling_hint(field, {known.begin(), known.end()})));
    }
    program_.mentions.push_back({variable.slot, std::move(field)});
    return variable_node(variable.slot);
  }

  NodePtr use_definition(const std::shared_ptr<const Compiled>& definition) {
    inherit(*definition);
    wrappers_of_definitions_ = std::max(wrappers_of_definitions_, definition->wrappers);
    return definition_node(definition);
  }

  void inherit(const Compiled& used) {
    program_.mentions.insert(program_.mentions.end(), used.mentions.begin(), used.mentions.end());
    program_.calls.insert(program_.calls.end(), used.calls.begin(), used.calls.end());
    program_.height = std::max(program_.height, used.height);
  }

  NodePtr lower_has(const Expression& call) {
    if (call.operands.size() != 1 || call.operands[0].kind != Kind::select) {
      reject(call, "has() takes one field selection, as in has(object.spec); for a key, write 'key' in map");
    }
    PathParts path = lower_path(call.operands[0], nullptr);
    return path.steps.empty() ? constant_node(true) : presence_node(std::move(path.subject), std::move(path.steps));
  }

  NodePtr lower_macro(const Expression& call) {
    Macro macro{.range = lower(call.operands[0]), .first_local = locals_.size(), .variables = macro_variables(call)};
    for (size_t i = 1; i <= macro.variables; ++i) {
      const Expression& variable = call.operands[i];
      if (variable.kind != Kind::name) reject(variable, fmt::format("{}() needs a variable's name here", call.text));
      if (i == 2 && variable.text == locals_.back()) reject(variable, "the two variables need different names");
      locals_.push_back(variable.text);
    }
    program_.locals = std::max(program_.locals, locals_.size());
    if (call.operands.size() == macro.variables + 3) macro.filter = lower(call.operands[macro.variables + 1]);
    macro.body = lower(call.operands.back());
    locals_.resize(macro.first_local);
    ++program_.wrappers;
    return macro_node(call.text, std::move(macro));
  }

  NodePtr lower_method(const Expression& call) {
    const size_t arity = call.operands.size();
    const std::string qualified = dotted_name(call.operands[0]) + "." + call.text;
    if (is_builtin(qualified) || find_function(environment_, qualified, false, arity - 1)) {
      return lower_call(call, qualified, 1);
    }
    if (call.text == "hasValue" && arity == 1) return has_value_node(lower(call.operands[0]));
    if ((call.text != "or" && call.text != "orValue") || arity != 2) return lower_call(call, call.text, 0);
    Nodes operands = lower_operands(call);
    return (call.text == "or" ? or_node : or_value_node)(std::move(operands[0]), std::move(operands[1]));
  }

  // The operands before `first` are part of the function's name.
  NodePtr lower_call(const Expression& call, const std::string& name, size_t first) {
    const bool member = call.kind == Kind::method && first == 0;
    const size_t arity = call.operands.size() - first;
    if (auto function = find_function(environment_, name, member, arity)) {
      if (function->body) {
        inherit(*function->body);
        program_.wrappers = std::min(program_.wrappers + function->body->wrappers, max_wrappers + 1);
      } else {
        program_.calls.push_back(name);
      }
      return function_node(std::move(function), lower_operands(call, first));
    }
    auto overloads = find_overloads(name, member, arity);
    if (overloads.empty()) reject(call, unknown_function_problem(environment_, name, member, arity));
    Nodes arguments = lower_operands(call, first);
    if (takes_pattern(name)) precompile_pattern(arguments[1], call.operands[1]);
    program_.wrappers += name.starts_with("optional.");
    const bool constant = all_constant(arguments);
    NodePtr result = builtin_node(std::move(overloads), std::move(arguments));
    // Kubernetes too refuses these two with a bad literal.
    const bool must_succeed = name == "duration" || name == "timestamp";
    return constant ? folded(std::move(result), must_succeed ? &call : nullptr) : std::move(result);
  }

  void precompile_pattern(NodePtr& pattern, const Expression& written) {
    if (pattern->constant() == nullptr || !pattern->constant()->is_string() || folding_.exhausted()) return;
    Value regex = compile_regex(folding_, pattern->constant()->as_string());
    if (folding_.exhausted()) return;
    if (folding_.failed()) reject(written, folding_.take_failure().reason);
    pattern = constant_node(std::move(regex));
  }

  NodePtr lower_operation(const Expression& operation) {
    if (operation.text == "?:") return conditional_node(lower_operands(operation));
    if (operation.text == "&&" || operation.text == "||") {
      return logic_node(operation.text == "||", lower_operands(operation));
    }
    return lower_call(operation, operation.text, 0);
  }

  NodePtr lower_aggregate(const Expression& aggregate) {
    Nodes operands = lower_operands(aggregate);
    std::vector<bool> if_present;
    if_present.reserve(aggregate.operands.size());
    for (const Expression& operand : aggregate.operands) if_present.push_back(operand.if_present);
    const bool constant = all_constant(operands);
    program_.wrappers += !constant;
    NodePtr result = (aggregate.kind == Kind::list ? list_node : map_node)(std::move(operands), std::move(if_present));
    return constant ? folded(std::move(result), nullptr) : std::move(result);
  }

  static bool all_constant(const Nodes& nodes) {
    return std::all_of(nodes.begin(), nodes.end(), [](const NodePtr& node) { return node->constant() != nullptr; });
  }

  // A failure is left for evaluation, where && or || may absorb it, unless `blamed` is given.
  NodePtr folded(NodePtr node, const Expression* blamed) {
    if (folding_.exhausted()) return node;
    Value scratch;
    if (const Value* value = node->evaluate(folding_, scratch)) return constant_node(*value);
    if (folding_.exhausted()) return node;
    const Result failure = folding_.take_failure();
    if (blamed != nullptr) reject(*blamed, failure.reason);
    return node;
  }

  [[noreturn]] void reject(const Expression& place, std::string problem) const {
    throw error_at(program_.source, place.offset, std::move(problem));
  }

  const Environment& environment_;
  std::vector<std::string> locals_;
  Compiled program_;
  int wrappers_of_definitions_ = 0;
  Context no_variables_;
  Frame folding_;
};

template <class Matches>
std::shared_ptr<const Symbol> find_latest(const Environment& environment, std::string_view name, Matches matches) {
  const auto& symbols = environment.symbols();
  const auto found = std::find_if(symbols.rbegin(), symbols.rend(),
                                  [&](const auto& symbol) { return symbol->name == name && matches(*symbol); });
  return found != symbols.rend() ? *found : nullptr;
}

}  // namespace

std::shared_ptr<const Compiled> compile(const Environment& environment, std::string_view source,
                                        const std::vector<std::string>& parameters) {
  return std::make_shared<const Compiled>(Compiler(environment, source, parameters).finish());
}

std::shared_ptr<const Symbol> find_value(const Environment& environment, std::string_view name) {
  return find_latest(environment, name, [](const Symbol& symbol) { return !symbol.is_function; });
}

std::shared_ptr<const Symbol> find_function(const Environment& environment, std::string_view name, bool member,
                                            size_t arity) {
  return find_latest(environment, name, [&](const Symbol& symbol) {
    return symbol.is_function && symbol.function.member == member && symbol.function.arity == arity;
  });
}

}  // namespace kw::cel
