// Fields, indexes and optionals.
#include <cmath>

#include "analyzers/cel/nodes.hpp"
#include "core/json.hpp"

namespace kw::cel {
namespace {

// Each look-up gives `&Node::absent` where nothing is there.
const Value* look_up_item(Frame& frame, const List& items, const Value& key) {
  if (!key.is_number()) return frame.fail("a list's index must be an int, not {}", type_name(key));
  const double index = key.as_double();
  if (index != std::trunc(index)) return frame.fail("a list's index must be a whole number");
  return index >= 0 && index < static_cast<double>(items.size()) ? &items[static_cast<size_t>(index)] : &Node::absent;
}

const Value* look_up(Frame& frame, const Value& container, const Value& key, const Step& step) {
  if (container.is_list()) return look_up_item(frame, container.items(), key);
  const Value* found = type_of(container) == Type::map ? find_key(container, key) : nullptr;
  if (found == nullptr && !step.unescaped.empty()) found = container.find(step.unescaped);
  return found != nullptr ? found : &Node::absent;
}

std::nullptr_t report_missing(Frame& frame, const Value& container, const Value& key) {
  const bool plain = key.kind() < Value::Kind::list;
  const std::string shown = plain ? to_text(key) : std::string(type_name(key));
  if (container.is_list()) return frame.fail("index out of bounds: {}", shown);
  if (type_of(container) == Type::map) return frame.fail("no such key: {}", shown);
  return frame.fail("no such key: {} (of a {})", shown, container.is_null() ? "null" : type_name(container));
}

// A subject and the fields and indexes taken from it. After the first optional, every later step is optional too.
class Path final : public Node {
 public:
  Path(NodePtr subject, std::vector<Step> steps) : subject_(std::move(subject)), steps_(std::move(steps)) {}

  const Value* evaluate(Frame& frame, Value& scratch) const override {
    bool optional = false;
    const Value* value = walk(frame, scratch, optional);
    return optional ? yield_optional(frame, scratch, value) : value;
  }

  const Value* unwrap(Frame& frame, Value& scratch) const override {
    bool optional = false;
    const Value* value = walk(frame, scratch, optional);
    return value == nullptr || optional ? value : contents(frame, *value);
  }

 private:
  const Value* walk(Frame& frame, Value& scratch, bool& optional) const {
    const Value* value = subject_->evaluate(frame, scratch);
    if (value == nullptr || !frame.charge(steps_.size())) return nullptr;
    for (const Step& step : steps_) {
      if (const auto* wrapped = unbox_if<Optional>(*value)) {
        optional = true;
        value = wrapped->value ? &*wrapped->value : &absent;
      }
      if (value == &absent) break;
      optional |= step.optional;
      value = take_step(frame, *value, step, optional);
      if (value == nullptr) break;
    }
    return value;
  }

  static const Value* take_step(Frame& frame, const Value& container, const Step& step, bool optional) {
    Value scratch;
    const Value* key = step.key->evaluate(frame, scratch);
    if (key == nullptr) return nullptr;
    const Value* found = look_up(frame, container, *key, step);
    return found == &absent && !optional ? report_missing(frame, container, *key) : found;
  }

  NodePtr subject_;
  std::vector<Step> steps_;
};

}  // namespace

const Value* yield_optional(Frame& frame, Value& scratch, const Value* contents) {
  if (contents == nullptr || !frame.charge_copy(*contents)) return nullptr;
  return yield(frame, scratch, contents == &Node::absent ? make<Optional>() : make<Optional>(*contents));
}

NodePtr path_node(NodePtr subject, std::vector<Step> steps) {
  return std::make_unique<Path>(std::move(subject), std::move(steps));
}

NodePtr presence_node(NodePtr subject, std::vector<Step> steps) {
  steps.back().optional = true;
  return has_value_node(path_node(std::move(subject), std::move(steps)));
}

NodePtr has_value_node(NodePtr optional) {
  return node([optional = std::move(optional)](Frame& frame, Value& scratch) {
    const Value* value = optional->unwrap(frame, scratch);
    return value != nullptr ? truth(value != &Node::absent) : nullptr;
  });
}

NodePtr or_node(NodePtr optional, NodePtr alternative) {
  return node([optional = std::move(optional), alternative = std::move(alternative)](Frame& frame,
                                                                                     Value& scratch) -> const Value* {
    const Value* value = optional->unwrap(frame, scratch);
    if (value == &Node::absent) value = alternative->unwrap(frame, scratch);
    return yield_optional(frame, scratch, value);
  });
}

NodePtr or_value_node(NodePtr optional, NodePtr alternative) {
  return node([optional = std::move(optional), alternative = std::move(alternative)](Frame& frame, Value& scratch) {
    const Value* value = optional->unwrap(frame, scratch);
    return value == &Node::absent ? alternative->evaluate(frame, scratch) : value;
  });
}

}  // namespace kw::cel
