#include "analyzers/admission/portable_cel.hpp"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "analyzers/cel/library/library.hpp"
#include "core/json.hpp"
#include "core/pointer.hpp"

namespace kw::admission {
namespace {

using cel::Expression;
using Kind = Expression::Kind;

constexpr int unary = 6;

// What rules have and admission lacks.
constexpr std::pair<std::string_view, std::string_view> beyond_admission[] = {
    {"actor", "who is really behind a request"},
    {"origin", "whether a person or a controller made a request"},
    {"outcome", "how a request ended"},
    {"changes", "the list of a write's changes"},
    {"event", "the audit event"},
    {"grantedBy", "which binding allowed a request"},
    {"grantsUsed", "which bindings allowed earlier requests"},
    {"submitted", "a patch as it was sent"},
    {"unseen", "what the log lacks"},
    {"lookup", "other objects"},
    {"lookupAll", "other objects"},
    {"lastSetBy", "who last set a field"},
    {"unknownFields", "an object's schema"},
    {"request.verb", "a request's verb"},
    {"request.cluster", "the cluster's name"}};

// The apiserver accepts these only from 1.35, or never.
constexpr std::string_view newer_functions[] = {"flatten", "distinct", "slice",   "sort",
                                                "sortBy",  "reverse",  "includes"};

[[noreturn]] void lack(std::string_view name) {
  for (const auto& [known, what] : beyond_admission) {
    if (known == name) throw Inexpressible("admission cannot see {} ({})", what, name);
  }
  throw Inexpressible("the apiserver's CEL has no {}(), as of Kubernetes 1.34", name);
}

// The functions of rules that CEL alone can stand in for.
List stand_ins() {
  const auto function = [](const char* name, const std::vector<std::string>& parameters, const char* expression) {
    return Value::map({{"expression", expression}, {"name", name}, {"parameters", Value::strings(parameters)}});
  };
  return {function("matchesAny", {"text", "patterns"},
                   R"(patterns.exists(p, text.matches(r'^\Q' + p.replace('*', r'\E.*\Q') + r'\E$')))"),
          function("pointer", {"parent", "key"}, "parent + '/' + key.replace('~', '~0').replace('/', '~1')")};
}

// The optional steps that follow `pointer` up to its first "*", which are removed from it along with that.
std::string take_steps(std::string_view& pointer, std::string& path, bool& wildcard) {
  std::string steps;
  wildcard = false;
  while (!pointer.empty()) {
    const std::string key = pop_key(pointer);
    wildcard = key == "*";
    if (wildcard) break;
    steps += fmt::format("[?{}]", list_index(key) ? key : cel_string(key));
    path = child_pointer(path, key);
  }
  return steps;
}

// valueAt(root, pointer) or fieldsAt(root, pointer), as CEL over `root`.
std::string pointer_walk(const Expression& call) {
  std::string_view pointer = call.operands[1].value.as_string();
  std::string head, tail;
  bool wildcard = false, second_wildcard = false;
  const std::string found = "optional.of(root)" + take_steps(pointer, head, wildcard);
  const std::string inner = take_steps(pointer, tail, second_wildcard);
  if (!call.operands[1].value.is_string() || second_wildcard || (wildcard && call.text == "valueAt")) {
    throw Inexpressible("the apiserver's CEL cannot follow a computed path ({})", call.text);
  }
  if (call.text == "valueAt") return found + ".orValue(dyn(null))";
  if (!wildcard) return fmt::format("[?{}].map(v, {{'path': {}, 'value': v}})", found, cel_string(head));
  const std::string element = "optional.of(v)" + inner;
  return fmt::format(
      "dyn({}.orValue([])).transformList(k, v, {}.hasValue(), {{'path': pointer({}, string(k)) + {}, 'value': "
      "{}.value()}})",
      found, element, cel_string(head), cel_string(tail), element);
}

bool is_dyn(const Expression& expression) { return expression.kind == Kind::call && expression.text == "dyn"; }

// Whether the type checker will find every `step`th operand from `first` to be of one type.
bool are_alike(const Expression& parent, size_t first, size_t step) {
  for (size_t i = first + step; i < parent.operands.size(); i += step) {
    const Expression &a = parent.operands[first], &b = parent.operands[i];
    if (a.kind != Kind::literal || b.kind != Kind::literal || a.value.kind() != b.value.kind()) return false;
  }
  return true;
}

}  // namespace

std::string cel_string(std::string_view text) {
  const bool plain = std::ranges::none_of(text, [](unsigned char c) { return c < ' ' || c == '\'' || c == '\\'; });
  return plain ? fmt::format("'{}'", text) : to_json(text);
}

PortableCel::PortableCel(const List& definitions, Value params)
    : definitions_(stand_ins()), params_(std::move(params)) {
  definitions_.insert(definitions_.end(), definitions.begin(), definitions.end());
}

std::string PortableCel::rewrite(std::string_view source, View view) {
  const Scope scope{.view = view, .definitions = definitions_.size(), .locals = {{"item", {"item"}}}};
  return operand(cel::parse(source), scope, cel::precedence("&&"));
}

std::string PortableCel::define(const std::string& name, const std::string& expression) {
  const auto taken = [&](const Value& variable) { return variable["name"] == name; };
  if (std::ranges::any_of(variables_, taken)) return define(name + "_", expression);
  variables_.push_back(Value::map({{"expression", expression}, {"name", name}}));
  return "variables." + name;
}

std::string PortableCel::operand(const Expression& expression, const Scope& scope, int precedence) {
  Text written = write(expression, scope);
  if (written.text.size() > cel::max_source_characters) throw Inexpressible("its functions, written out, are too long");
  return written.precedence < precedence ? "(" + written.text + ")" : std::move(written.text);
}

std::string PortableCel::arguments(const Expression& call, size_t first, const Scope& scope) {
  std::vector<std::string> texts;
  for (size_t i = first; i < call.operands.size(); ++i) texts.push_back(operand(call.operands[i], scope, 0));
  return absl::StrJoin(texts, ", ");
}

PortableCel::Text PortableCel::write(const Expression& expression, const Scope& scope) {
  switch (expression.kind) {
    case Kind::literal:
      return {expression.text, expression.text.starts_with('-') ? unary : primary};
    case Kind::name:
      return write_name(expression, scope);
    case Kind::select:
      return write_select(expression, scope);
    case Kind::index: {
      const std::string subject = operand(expression.operands[0], scope, primary);
      return {fmt::format("{}[{}{}]", subject, expression.optional ? "?" : "", arguments(expression, 1, scope))};
    }
    case Kind::call:
      return write_call(expression, scope);
    case Kind::method:
      return write_method(expression, scope);
    case Kind::operation:
      return write_operation(expression, scope);
    default:
      return write_aggregate(expression, scope);
  }
}

PortableCel::Text PortableCel::write_name(const Expression& name, const Scope& scope) {
  if (const auto local = scope.locals.find(name.text); local != scope.locals.end()) return local->second;
  const bool before = scope.view == View::before;
  if (name.text == "object") return {before ? "oldObject" : "object"};
  if (name.text == "oldObject") return {before ? "dyn(null)" : "oldObject"};
  if (name.text == "params") return {"dyn(" + write(cel::parse(to_json(params_)), scope).text + ")"};
  if (name.text != "request" && !cel::type_named(name.text)) lack(name.text);
  return {name.text};
}

PortableCel::Text PortableCel::write_select(const Expression& select, const Scope& scope) {
  const Expression& subject = select.operands[0];
  const std::string& field = select.text;
  const std::string root = subject.kind == Kind::name && !scope.locals.contains(subject.text) ? subject.text : "";
  const auto as_written = [&](const std::string& value) {
    return Text{select.optional ? "optional.of(" + value + ")" : value};
  };
  if (root == "variables") return as_written(write_variable(field, scope).text);
  if (root == "known") return as_written("true");
  if (root == "params") return as_written("dyn(" + write(cel::parse(to_json(params_[field])), scope).text + ")");
  if (root == "request" && (field == "verb" || field == "cluster")) lack("request." + field);
  // The apiserver leaves these out where they are empty.
  if (root == "request" && (field == "name" || field == "namespace" || field.ends_with("ubResource"))) {
    return as_written(fmt::format("request.?{}.orValue('')", field));
  }
  if (cel::type_named(cel::dotted_name(select))) return {cel::dotted_name(select)};

  const std::string container = operand(subject, scope, primary);
  const char* mark = select.optional ? "?" : "";
  const bool needs_quotes = field.find_first_of("-./ ") != std::string::npos;
  return {needs_quotes ? fmt::format("{}[{}{}]", container, mark, cel_string(field)) : container + "." + mark + field};
}

std::optional<size_t> PortableCel::find_definition(std::string_view name, bool function, const Scope& scope) const {
  for (size_t i = scope.definitions; i-- > 0;) {
    if (definitions_[i]["name"] == name && definitions_[i]["parameters"].is_list() == function) return i;
  }
  return std::nullopt;
}

PortableCel::Text PortableCel::write_variable(const std::string& name, const Scope& scope) {
  const size_t index = find_definition(name, false, scope).value();  // the rule compiled
  const std::pair key(index, scope.view);
  if (!written_.contains(key)) {
    const Expression body = cel::parse(definitions_[index]["expression"].as_string());
    const std::string text = operand(body, {.view = scope.view, .definitions = index}, 0);
    written_[key] = define(scope.view == View::before ? "old_" + name : name, text);
  }
  return {written_[key]};
}

PortableCel::Text PortableCel::write_call(const Expression& call, const Scope& scope) {
  Scope inner{.view = scope.view, .definitions = scope.definitions, .renames = true};
  const auto bind = [&](const std::string& parameter, const Expression& argument) {
    inner.locals[parameter] = {operand(argument, scope, primary)};
  };
  if (const auto index = find_definition(call.text, true, scope)) {
    const std::vector<std::string> parameters = definitions_[*index]["parameters"].as_strings();
    for (size_t i = 0; i < parameters.size(); ++i) bind(parameters[i], call.operands.at(i));
    inner.definitions = *index;
    return write(cel::parse(definitions_[*index]["expression"].as_string()), inner);
  }
  if (call.text == "valueAt" || call.text == "fieldsAt") {
    bind("root", call.operands[0]);
    return write(cel::parse(pointer_walk(call)), inner);
  }
  if (call.text == "has") {
    Expression selection = call.operands[0];
    const std::string text = operand(selection, scope, 0);
    if (text.ends_with("." + selection.text)) return {"has(" + text + ")"};
    selection.optional = true;
    return {operand(selection, scope, primary) + ".hasValue()"};
  }
  if (!cel::is_builtin(call.text)) lack(call.text);
  return {fmt::format("{}({})", call.text, arguments(call, 0, scope))};
}

PortableCel::Text PortableCel::write_method(const Expression& method, const Scope& scope) {
  const std::string qualified = cel::dotted_name(method.operands[0]) + "." + method.text;
  if (qualified == "lists.range") lack(qualified);
  if (cel::is_builtin(qualified)) return {fmt::format("{}({})", qualified, arguments(method, 1, scope))};

  const std::string subject = operand(method.operands[0], scope, primary);
  if (std::ranges::count(newer_functions, method.text) > 0) lack(method.text);
  Scope inner = scope;
  for (size_t i = 1; i <= cel::macro_variables(method); ++i) {
    const std::string& name = method.operands[i].text;
    inner.locals[name] = {scope.renames ? fmt::format("{}_{}", name, ++renamed_) : name};
  }
  return {fmt::format("{}.{}({})", subject, method.text, arguments(method, 1, inner))};
}

PortableCel::Text PortableCel::write_operation(const Expression& operation, const Scope& scope) {
  const std::vector<Expression>& operands = operation.operands;
  if (operands.size() == 1) return {operation.text + operand(operands[0], scope, primary), unary};
  if (operation.text == "?:") {
    const std::string condition = operand(operands[0], scope, 1);
    const bool agree = are_alike(operation, 1, 1) || is_dyn(operands[1]);
    const std::string first = agree ? operand(operands[1], scope, 1) : "dyn(" + operand(operands[1], scope, 0) + ")";
    return {fmt::format("{} ? {} : {}", condition, first, operand(operands[2], scope, 0)), 0};
  }
  const int precedence = cel::precedence(operation.text);
  std::vector<std::string> texts;
  texts.reserve(operands.size());
  for (const Expression& one : operands) texts.push_back(operand(one, scope, precedence + (texts.empty() ? 0 : 1)));
  return {absl::StrJoin(texts, " " + operation.text + " "), precedence};
}

PortableCel::Text PortableCel::write_aggregate(const Expression& aggregate, const Scope& scope) {
  const std::vector<Expression>& operands = aggregate.operands;
  const size_t step = aggregate.kind == Kind::map ? 2 : 1;
  const bool alike = are_alike(aggregate, step - 1, step);
  std::vector<std::string> entries;
  for (size_t i = step - 1; i < operands.size(); i += step) {
    const Expression& item = operands[i];
    const std::string key = step == 2 ? operand(operands[i - 1], scope, 1) + ": " : "";
    const std::string text = operand(item, scope, 0);
    const bool as_is = alike || is_dyn(item) || item.if_present;
    entries.push_back((item.if_present ? "?" : "") + key + (as_is ? text : "dyn(" + text + ")"));
  }
  const std::string joined = absl::StrJoin(entries, ", ");
  return {step == 2 ? "{" + joined + "}" : "[" + joined + "]"};
}

}  // namespace kw::admission
