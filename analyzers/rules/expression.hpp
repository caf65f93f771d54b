#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzers/cel/program.hpp"
#include "analyzers/rules/document.hpp"
#include "analyzers/rules/scope.hpp"

// CEL as it stands in rule files.
namespace kw::rules {

// Throws Error at the place in the file of a problem in the expression that starts `offset` bytes into `node`.
[[noreturn]] void fail_in_expression(const Node& node, size_t offset, const cel::CompileError& error);

// Empty if `node` is null. Throws Error.
std::optional<cel::Program> compile(const cel::Environment& environment, const Node& node);

// Defines each {name, expression} of the list as `variables.NAME`, and each {name, parameters, expression} as a
// function. Throws Error.
void define_all(cel::Environment& environment, const Node& list);

// Text with {{ expressions }} in it.
class Template {
 public:
  Template(const cel::Environment& environment, const Node& node);

  const std::vector<cel::Program>& programs() const { return programs_; }
  // One more than there are programs.
  const std::vector<std::string>& literals() const { return literals_; }

 private:
  std::vector<std::string> literals_;
  std::vector<cel::Program> programs_;
};

// Evaluates one rule's expressions, and keeps the first reason why one of them gave no answer.
// Each getter gives an empty answer in that case.
class Evaluator {
 public:
  explicit Evaluator(Scope& scope) : scope_(scope) {}

  Scope& scope() { return scope_; }
  std::optional<Value> value(const cel::Program& program);
  bool holds(const cel::Program& program);
  Value list(const cel::Program& program);
  // Values longer than `value_limit` are cut. One that cannot be worked out reads "?", so that the finding stands.
  std::string fill(const Template& text, size_t value_limit = std::string::npos);

  void note(cel::Result failure);
  const cel::Result& failure() const { return failure_; }

 private:
  Value typed(const cel::Program& program, Value::Kind kind, std::string_view kind_name);

  Scope& scope_;
  cel::Result failure_;
};

}  // namespace kw::rules
