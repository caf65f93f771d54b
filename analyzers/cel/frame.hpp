#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "analyzers/cel/program.hpp"
#include "analyzers/cel/types.hpp"

// What compiled expressions are made of, and the state of one evaluation.
namespace kw::cel {

class Frame;

// Evaluation passes pointers, so that reading a field copies nothing. A result points into the program, the context
// or `scratch`, and is null once the frame has failed.
class Node {
 public:
  virtual ~Node() = default;

  virtual const Value* evaluate(Frame& frame, Value& scratch) const = 0;
  // For an expression that must be an optional: what it holds, or `&absent`. Chains override this to allocate nothing.
  virtual const Value* unwrap(Frame& frame, Value& scratch) const;
  virtual const Value* constant() const { return nullptr; }

  static const Value absent;
  static const Value* contents(Frame& frame, const Value& optional);
};

using NodePtr = std::unique_ptr<const Node>;
using Nodes = std::vector<NodePtr>;

struct Compiled {
  std::string source;
  NodePtr root;
  size_t locals = 0;  // parameters first, then the variables of macros
  std::vector<Mention> mentions;
  std::vector<std::string> calls;
  // Bounds on the stack that evaluating it, and walking the values it builds, can take.
  int height = 0;
  int wrappers = 0;
};

// A name in an Environment. With a `body` it is a definition or a function written in CEL.
struct Symbol {
  std::string name;
  bool is_function = false;
  std::shared_ptr<const Compiled> body;
  Slot slot = 0;
  std::vector<std::string> fields;  // of a variable; or the parameters of a function written in CEL
  Function function;
};

class Frame {
 public:
  Frame(Context& evaluated, int64_t cost_limit) : context(evaluated), cost_limit_(cost_limit), left_(cost_limit) {}

  Context& context;
  std::span<const Value*> locals;

  const Value* run(const Compiled& program, std::span<const Value* const> arguments, Value& scratch);
  // The definition's value, evaluated once for each context.
  const Value* recall(const std::shared_ptr<const Compiled>& definition);

  bool failed() const { return !failure_.ok(); }
  bool exhausted() const { return left_ < 0; }
  template <class... Args>
  std::nullptr_t fail(fmt::format_string<Args...> format, Args&&... args) {
    return fail_with(format, fmt::make_format_args(args...));
  }
  std::nullptr_t no_overload(std::string_view function, std::span<const Value* const> arguments);
  // The value of `result`, or else fails with it.
  const Value* accept(const Result& result);
  // Clears the failure and returns it.
  Result take_failure();

  // Each returns false, having failed, once the cost limit is passed.
  bool charge(size_t units) {
    if (left_ >= 0 && units <= static_cast<uint64_t>(left_)) {
      left_ -= static_cast<int64_t>(units);
      return true;
    }
    return exhaust();
  }
  bool charge_bytes(size_t count) { return charge(1 + count / bytes_per_unit); }
  bool charge_copy(const Value& value) { return charge_bytes(value.as_string().size()); }
  // For its text, or for copying each of its items.
  bool charge_shallow(const Value& value);
  // For all of it, shared parts as often as they appear.
  bool charge_deep(const Value& value);

  // CEL's ==. False if the cost limit stops it.
  bool equal(const Value& a, const Value& b);
  // Fails on a repeated key, or one of a type that cannot be a key.
  Value make_map(Entries entries);

 private:
  static constexpr size_t bytes_per_unit = 10;

  std::nullptr_t fail_with(fmt::string_view format, fmt::format_args args);
  bool exhaust();
  bool equal_objects(const Value& a, const Value& b);

  int64_t cost_limit_;
  int64_t left_;
  Result failure_;
};

const Value* truth(bool value);

// The failures that &&, ||, all() and exists() set aside while they look for a deciding operand.
class Undecided {
 public:
  // Whether `operand`, which is null for a failure, is the bool `deciding`. Otherwise `frame` is left ready to go on.
  bool decides(Frame& frame, const Value* operand, bool deciding) {
    if (operand != nullptr && operand->is_bool()) return operand->as_bool() == deciding;
    set_aside(frame, operand);
    return false;
  }
  // The answer when nothing decided: the first unknown, else the first error, else `otherwise`.
  const Value* conclude(Frame& frame, bool otherwise) const;

 private:
  void set_aside(Frame& frame, const Value* operand);

  std::unique_ptr<Result> failure_;
};

}  // namespace kw::cel
