#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/value.hpp"

// Expressions as written, before any name is resolved.
namespace kw::cel {

// The limits of the parser in Kubernetes.
constexpr size_t max_source_characters = 100'000;
constexpr int max_nesting = 250;

struct Expression {
  enum class Kind : uint8_t {
    literal,    // `text` as written, and `value`
    name,       // `text`
    select,     // operands[0].text
    index,      // operands[0][operands[1]]
    call,       // text(operands...), macros included
    method,     // operands[0].text(operands[1]...), macros included
    operation,  // `text` is the operator, or "?:"; && and || take any number of operands
    list,
    map,  // keys and values alternate
  };

  Kind kind = Kind::literal;
  std::string text;
  std::vector<Expression> operands;
  size_t offset = 0;  // in the source, for messages
  Value value;
  bool optional = false;    // .?field or [?key]
  bool if_present = false;  // a list item or map value written after `?`
  int height = 1;
};

// Throws CompileError.
Expression parse(std::string_view source);

// How tightly a binary operator binds, from 1 for || up; 0 for anything else.
int precedence(std::string_view binary_operator);

// How many of a method's leading arguments name the variables of a macro; 0 if it is no macro.
size_t macro_variables(const Expression& method);

// "a.b.c" for a name and plain selections from it, otherwise "".
std::string dotted_name(const Expression& expression);

}  // namespace kw::cel
