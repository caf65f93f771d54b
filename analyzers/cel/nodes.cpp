#include "analyzers/cel/nodes.hpp"

#include <absl/container/fixed_array.h>

#include <algorithm>

namespace kw::cel {
namespace {

class Constant final : public Node {
 public:
  explicit Constant(Value value) : value_(std::move(value)) {}
  const Value* evaluate(Frame& /*frame*/, Value& /*scratch*/) const override { return &value_; }
  const Value* constant() const override { return &value_; }

 private:
  Value value_;
};

// A call's arguments, evaluated in order up to the first failure.
class Operands {
 public:
  Operands(Frame& frame, const Nodes& nodes) : scratch_(nodes.size()), values_(nodes.size()) {
    frame.charge(1);
    for (size_t i = 0; i < nodes.size() && !frame.failed(); ++i) values_[i] = nodes[i]->evaluate(frame, scratch_[i]);
  }

  std::span<const Value* const> values() const { return {values_.data(), values_.size()}; }

 private:
  absl::FixedArray<Value, 4> scratch_;
  absl::FixedArray<const Value*, 4> values_;
};

bool accepts(const Overload& overload, std::span<const Value* const> arguments) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (overload.parameters[i] != Type::any && overload.parameters[i] != type_of(*arguments[i])) return false;
  }
  return true;
}

bool charge_arguments(Frame& frame, std::span<const Value* const> arguments) {
  return std::ranges::all_of(arguments, [&](const Value* argument) { return frame.charge_shallow(*argument); });
}

const Value* apply(const Overload& overload, Frame& frame, std::span<const Value* const> arguments, Value& scratch) {
  if (overload.cost == Cost::linear && !charge_arguments(frame, arguments)) return nullptr;
  Call call(frame, arguments);
  return yield(frame, scratch, overload.apply(call));
}

// An item of a list or map literal: null on failure, and `&Node::absent` to leave it out.
const Value* evaluate_item(const Node& item, bool if_present, Frame& frame, Value& scratch) {
  const Value* value = if_present ? item.unwrap(frame, scratch) : item.evaluate(frame, scratch);
  return value != nullptr && frame.charge_copy(*value) ? value : nullptr;
}

}  // namespace

const Value* evaluate_condition(const Node& condition, Frame& frame) {
  Value scratch;
  const Value* value = condition.evaluate(frame, scratch);
  if (value == nullptr) return nullptr;
  return value->is_bool() ? truth(value->as_bool()) : frame.fail("expected a bool, found {}", type_name(*value));
}

NodePtr constant_node(Value value) { return std::make_unique<Constant>(std::move(value)); }

NodePtr local_node(size_t index) {
  return node([index](Frame& frame, Value&) { return frame.locals[index]; });
}

NodePtr variable_node(Slot slot) {
  return node([slot](Frame& frame, Value&) { return frame.accept(frame.context.get(slot)); });
}

NodePtr definition_node(std::shared_ptr<const Compiled> definition) {
  return node([definition = std::move(definition)](Frame& frame, Value&) { return frame.recall(definition); });
}

NodePtr logic_node(bool deciding, Nodes operands) {
  return node([deciding, operands = std::move(operands)](Frame& frame, Value& scratch) {
    Undecided undecided;
    for (const NodePtr& operand : operands) {
      if (!frame.charge(1)) break;
      if (undecided.decides(frame, operand->evaluate(frame, scratch), deciding)) return truth(deciding);
    }
    return undecided.conclude(frame, !deciding);
  });
}

NodePtr conditional_node(Nodes operands) {
  return node([operands = std::move(operands)](Frame& frame, Value& scratch) {
    const Value* condition = frame.charge(1) ? evaluate_condition(*operands[0], frame) : nullptr;
    return condition != nullptr ? operands[condition->as_bool() ? 1 : 2]->evaluate(frame, scratch) : nullptr;
  });
}

NodePtr list_node(Nodes items, std::vector<bool> if_present) {
  return node([items = std::move(items), if_present = std::move(if_present)](Frame& frame, Value& scratch) {
    List list;
    list.reserve(items.size());
    for (size_t i = 0; i < items.size(); ++i) {
      const Value* item = evaluate_item(*items[i], if_present[i], frame, scratch);
      if (item == nullptr) break;
      if (item != &Node::absent) list.push_back(*item);
    }
    return yield(frame, scratch, Value::list(std::move(list)));
  });
}

NodePtr map_node(Nodes operands, std::vector<bool> if_present) {
  return node([operands = std::move(operands), if_present = std::move(if_present)](Frame& frame,
                                                                                   Value& scratch) -> const Value* {
    Entries entries;
    entries.reserve(operands.size() / 2);
    for (size_t i = 0; i < operands.size(); i += 2) {
      Value key_scratch;
      const Value* key = evaluate_item(*operands[i], false, frame, key_scratch);
      const Value* value =
          key != nullptr ? evaluate_item(*operands[i + 1], if_present[i + 1], frame, scratch) : nullptr;
      if (value == nullptr) return nullptr;
      if (value != &Node::absent) entries.emplace_back(*key, *value);
    }
    return yield(frame, scratch, frame.make_map(std::move(entries)));
  });
}

NodePtr builtin_node(std::vector<const Overload*> overloads, Nodes arguments) {
  return node([overloads = std::move(overloads), arguments = std::move(arguments)](Frame& frame,
                                                                                   Value& scratch) -> const Value* {
    const Operands operands(frame, arguments);
    if (frame.failed()) return nullptr;
    for (const Overload* overload : overloads) {
      if (accepts(*overload, operands.values())) return apply(*overload, frame, operands.values(), scratch);
    }
    return frame.no_overload(overloads.front()->name, operands.values());
  });
}

NodePtr function_node(std::shared_ptr<const Symbol> function, Nodes arguments) {
  return node(
      [function = std::move(function), arguments = std::move(arguments)](Frame& frame, Value& scratch) -> const Value* {
        const Operands operands(frame, arguments);
        if (frame.failed()) return nullptr;
        if (function->body) {
          // The result may point into an argument, which is about to go.
          const Value* result = frame.run(*function->body, operands.values(), scratch);
          return result != nullptr && frame.charge_copy(*result) ? yield(frame, scratch, *result) : nullptr;
        }
        if (!charge_arguments(frame, operands.values())) return nullptr;
        Result result = function->function.call(frame.context, Arguments(operands.values()));
        if (!frame.charge_shallow(result.value)) return nullptr;
        return result.ok() ? yield(frame, scratch, std::move(result.value)) : frame.accept(result);
      });
}

}  // namespace kw::cel
