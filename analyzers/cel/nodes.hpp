#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/cel/frame.hpp"
#include "analyzers/cel/library/library.hpp"

// One maker for each kind of Node.
namespace kw::cel {

// nodes.cpp
NodePtr constant_node(Value value);
NodePtr local_node(size_t index);
NodePtr variable_node(Slot slot);
NodePtr definition_node(std::shared_ptr<const Compiled> definition);
NodePtr logic_node(bool deciding, Nodes operands);  // `deciding` is true for ||
NodePtr conditional_node(Nodes operands);
// `if_present` has one flag for each operand. A map's keys and values alternate.
NodePtr list_node(Nodes items, std::vector<bool> if_present);
NodePtr map_node(Nodes operands, std::vector<bool> if_present);
NodePtr builtin_node(std::vector<const Overload*> overloads, Nodes arguments);
NodePtr function_node(std::shared_ptr<const Symbol> function, Nodes arguments);

// access.cpp
struct Step {
  NodePtr key;
  bool optional = false;
  std::string unescaped;  // what to try if a field such as `a__dash__b` is missing
};
NodePtr path_node(NodePtr subject, std::vector<Step> steps);
NodePtr presence_node(NodePtr subject, std::vector<Step> steps);  // has()
NodePtr has_value_node(NodePtr optional);
NodePtr or_node(NodePtr optional, NodePtr alternative);
NodePtr or_value_node(NodePtr optional, NodePtr alternative);

// macros.cpp
struct Macro {
  NodePtr range;
  size_t first_local = 0;
  size_t variables = 1;
  NodePtr filter;  // may be null
  NodePtr body;
};
NodePtr macro_node(std::string_view name, Macro macro);

// A Node whose `evaluate` is a function object.
template <class Evaluate>
NodePtr node(Evaluate function) {
  struct Wrapper final : Node {
    explicit Wrapper(Evaluate held) : function(std::move(held)) {}
    const Value* evaluate(Frame& frame, Value& scratch) const override { return function(frame, scratch); }
    Evaluate function;
  };
  return std::make_unique<Wrapper>(std::move(function));
}

// Moves `value` into `scratch` and returns it, unless the frame has failed.
inline const Value* yield(const Frame& frame, Value& scratch, Value value) {
  if (frame.failed()) return nullptr;
  if (value.is_bool()) return truth(value.as_bool());
  scratch = std::move(value);
  return &scratch;
}

// The reverse of Node::unwrap.
const Value* yield_optional(Frame& frame, Value& scratch, const Value* contents);

// Null, having failed, unless `condition` gives a bool.
const Value* evaluate_condition(const Node& condition, Frame& frame);

}  // namespace kw::cel
