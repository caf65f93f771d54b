#include "analyzers/rules/expression.hpp"

#include "core/json.hpp"

namespace kw::rules {
namespace {

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

size_t byte_offset(std::string_view source, int line, int column) {
  size_t at = 0;
  for (; line > 1; --line) at = source.find('\n', at) + 1;
  for (; column > 1 && at < source.size(); --column) {
    do ++at;
    while (at < source.size() && continues_character(source[at]));
  }
  return at;
}

std::string shortened(std::string text, size_t limit) {
  if (text.size() <= limit) return text;
  while (limit > 0 && continues_character(text[limit])) --limit;
  return text.substr(0, limit) + "...";
}

}  // namespace

void fail_in_expression(const Node& node, size_t offset, const cel::CompileError& error) {
  node.fail_at(offset + byte_offset(node.text().substr(offset), error.line, error.column), error.problem);
}

std::optional<cel::Program> compile(const cel::Environment& environment, const Node& node) {
  if (node.value().is_null()) return std::nullopt;
  try {
    return environment.compile(node.text());
  } catch (const cel::CompileError& error) {
    fail_in_expression(node, 0, error);
  }
}

void define_all(cel::Environment& environment, const Node& list) {
  for (const Node& entry : list.items()) {
    entry.allow_keys({"name", "parameters", "expression"});
    const std::string name = entry.require("name").text();
    const Node expression = entry.require("expression");
    try {
      if (entry.has("parameters")) {
        environment.define_function(name, entry["parameters"].texts(), expression.text());
      } else {
        environment.define("variables." + name, expression.text());
      }
    } catch (const cel::CompileError& error) {
      fail_in_expression(expression, 0, error);
    }
  }
}

Template::Template(const cel::Environment& environment, const Node& node) {
  const std::string text = node.text();
  size_t done = 0;
  for (size_t open = 0; (open = text.find("{{", done)) != std::string::npos;) {
    const size_t close = text.find("}}", open);
    if (close == std::string::npos) node.fail_at(open, "'{{' is not closed by '}}'");
    literals_.push_back(text.substr(done, open - done));
    try {
      programs_.push_back(environment.compile(text.substr(open + 2, close - open - 2)));
    } catch (const cel::CompileError& error) {
      fail_in_expression(node, open + 2, error);
    }
    done = close + 2;
  }
  literals_.push_back(text.substr(done, text.find_last_not_of('\n') + 1 - done));
}

void Evaluator::note(cel::Result failure) {
  if (failure_.ok() || (failure_.is_unknown() && failure.is_error())) failure_ = std::move(failure);
}

std::optional<Value> Evaluator::value(const cel::Program& program) {
  cel::Result result = program.evaluate(scope_);
  if (result.ok()) return std::move(result.value);
  if (result.is_error() && !scope_.request().target().origin && program.mentions(slot_of(Variable::actor))) {
    result = cel::Result::unknown("the log missed the write, so its actor is unknown");
  }
  note(std::move(result));
  return std::nullopt;
}

Value Evaluator::typed(const cel::Program& program, Value::Kind kind, std::string_view kind_name) {
  std::optional<Value> result = value(program);
  if (!result) return {};
  if (result->kind() == kind) return std::move(*result);
  note(cel::Result::error(fmt::format("expected a {}, not {}, from: {}", kind_name, cel::type_name(*result),
                                      shortened(program.source().substr(0, program.source().find('\n')), 80))));
  return {};
}

bool Evaluator::holds(const cel::Program& program) { return typed(program, Value::Kind::boolean, "bool").as_bool(); }

Value Evaluator::list(const cel::Program& program) { return typed(program, Value::Kind::list, "list"); }

std::string Evaluator::fill(const Template& text, size_t value_limit) {
  std::string filled = text.literals().front();
  for (size_t i = 0; i < text.programs().size(); ++i) {
    const std::optional<Value> part = value(text.programs()[i]);
    filled += !part ? "?" : part->is_null() ? "(unset)" : shortened(to_text(*part), value_limit);
    filled += text.literals()[i + 1];
  }
  return filled;
}

}  // namespace kw::rules
