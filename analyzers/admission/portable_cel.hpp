#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analyzers/cel/syntax.hpp"
#include "core/error.hpp"

namespace kw::admission {

// what() says why, to follow "it cannot be exported: ".
class Inexpressible : public Error {
  using Error::Error;
};

// Rewrites a rule's CEL into what the apiserver accepts. Params and functions are written out in place, and mixed
// literals get the dyn() that its type checker asks for. Throws Inexpressible.
class PortableCel {
 public:
  // `before` reads the old object as if it had just been created, as ratcheting does.
  enum class View : uint8_t { write, before };

  // `definitions` are the {name, parameters, expression} of the pack and then of the rule.
  PortableCel(const List& definitions, Value params);

  // The result can stand as an operand of && and ||.
  std::string rewrite(std::string_view source, View view = View::write);

  // Adds a variable of the policy, and returns the expression that reads it.
  std::string define(const std::string& name, const std::string& expression);
  // The {name, expression} of the variables that the results use, each after those that it uses.
  const List& variables() const { return variables_; }

 private:
  static constexpr int primary = 7;  // binds tighter than any operator

  struct Text {
    std::string text;
    int precedence = primary;
  };
  struct Scope {
    View view = View::write;
    size_t definitions = 0;  // how many of them it sees
    std::map<std::string, Text> locals;
    bool renames = false;  // in a function's body, macros' variables must not capture its arguments
  };

  Text write(const cel::Expression& expression, const Scope& scope);
  std::string operand(const cel::Expression& expression, const Scope& scope, int precedence);
  std::string arguments(const cel::Expression& call, size_t first, const Scope& scope);
  Text write_name(const cel::Expression& name, const Scope& scope);
  Text write_select(const cel::Expression& select, const Scope& scope);
  Text write_variable(const std::string& name, const Scope& scope);
  Text write_call(const cel::Expression& call, const Scope& scope);
  Text write_method(const cel::Expression& method, const Scope& scope);
  Text write_operation(const cel::Expression& operation, const Scope& scope);
  Text write_aggregate(const cel::Expression& aggregate, const Scope& scope);
  std::optional<size_t> find_definition(std::string_view name, bool function, const Scope& scope) const;

  List definitions_;
  Value params_;
  List variables_;
  std::map<std::pair<size_t, View>, std::string> written_;
  int renamed_ = 0;
};

// A CEL string literal.
std::string cel_string(std::string_view text);

}  // namespace kw::admission
