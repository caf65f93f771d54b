#include "analyzers/cel/frame.hpp"

#include <absl/container/fixed_array.h>

#include <algorithm>

#include "analyzers/cel/unicode.hpp"
#include "core/json.hpp"

namespace kw::cel {

const Value Node::absent;

const Value* Node::unwrap(Frame& frame, Value& scratch) const {
  const Value* value = evaluate(frame, scratch);
  return value != nullptr ? contents(frame, *value) : nullptr;
}

const Value* Node::contents(Frame& frame, const Value& value) {
  const auto* optional = unbox_if<Optional>(value);
  if (optional == nullptr) return frame.fail("expected an optional, found {}", type_name(value));
  return optional->value ? &*optional->value : &absent;
}

const Value* truth(bool value) {
  static const Value values[] = {false, true};
  return &values[value];
}

const Value* Frame::run(const Compiled& program, std::span<const Value* const> arguments, Value& scratch) {
  absl::FixedArray<const Value*, 8> own(program.locals);
  std::copy(arguments.begin(), arguments.end(), own.begin());
  const auto callers = std::exchange(locals, {own.data(), own.size()});
  const Value* result = program.root->evaluate(*this, scratch);
  locals = callers;
  return result;
}

const Value* Frame::recall(const std::shared_ptr<const Compiled>& definition) {
  for (const auto& remembered : context.definitions_) {
    if (remembered->definition == definition) return accept(remembered->result);
  }
  Value scratch;
  const Value* value = run(*definition, {}, scratch);
  if (exhausted()) return nullptr;  // not remembered: the next program has a budget of its own
  Result result = value != nullptr ? Result(*value) : take_failure();
  context.definitions_.push_back(
      std::make_unique<Context::Remembered>(Context::Remembered{definition, std::move(result)}));
  return accept(context.definitions_.back()->result);
}

std::nullptr_t Frame::fail_with(fmt::string_view format, fmt::format_args args) {
  if (exhausted()) return nullptr;
  constexpr int64_t longest_reason = 300;  // reasons quote the data
  std::string reason = fmt::vformat(format, args);
  const size_t length = reason.size();
  reason.resize(byte_offset(reason, longest_reason).value_or(length));
  if (reason.size() < length) reason += "...";
  failure_ = Result::error(std::move(reason));
  charge_bytes(length);
  return nullptr;
}

std::nullptr_t Frame::no_overload(std::string_view function, std::span<const Value* const> arguments) {
  std::string types;
  for (const Value* argument : arguments) types.append(types.empty() ? "" : ", ").append(type_name(*argument));
  return fail("no such overload: '{}' does not take ({})", function, types);
}

const Value* Frame::accept(const Result& result) {
  if (result.ok()) return &result.value;
  if (!exhausted()) failure_ = result;
  return nullptr;
}

Result Frame::take_failure() { return std::exchange(failure_, {}); }

bool Frame::exhaust() {
  left_ = -1;
  failure_ = Result::error(fmt::format("ran past the cost limit of {}; narrow what it loops over", cost_limit_));
  return false;
}

bool Frame::charge_shallow(const Value& value) {
  if (const auto* bytes = unbox_if<Bytes>(value)) return charge_bytes(bytes->data.size());
  if (!value.is_list()) return charge(value.as_string().size() / bytes_per_unit);
  return std::all_of(value.items().begin(), value.items().end(), [&](const Value& item) { return charge_copy(item); });
}

bool Frame::charge_deep(const Value& value) {
  if (value.is_list()) {
    return charge(1) && std::ranges::all_of(value.items(), [&](const Value& item) { return charge_deep(item); });
  }
  if (value.is_map()) {
    return charge(1) && std::ranges::all_of(value.members(), [&](const Member& member) {
             return charge_bytes(member.key.size()) && charge_deep(member.value);
           });
  }
  if (const auto* map = unbox_if<KeyedMap>(value)) {
    return std::ranges::all_of(
        map->entries, [&](const auto& entry) { return charge_copy(entry.first) && charge_deep(entry.second); });
  }
  const auto* optional = unbox_if<Optional>(value);
  return charge(1) && (optional != nullptr && optional->value ? charge_deep(*optional->value) : charge_shallow(value));
}

bool Frame::equal(const Value& a, const Value& b) {
  if (a.kind() != b.kind()) return charge(1) && a == b;
  switch (a.kind()) {
    case Value::Kind::string: {
      const std::string_view first = a.as_string(), second = b.as_string();
      return charge_bytes(first.size() == second.size() ? first.size() : 0) && first == second;
    }
    case Value::Kind::list:
      return charge(1) &&
             std::ranges::equal(a.items(), b.items(), [&](const Value& x, const Value& y) { return equal(x, y); });
    case Value::Kind::map:
      return charge(1) && std::ranges::equal(a.members(), b.members(), [&](const Member& x, const Member& y) {
               return charge(x.key.size() / bytes_per_unit) && x.key == y.key && equal(x.value, y.value);
             });
    case Value::Kind::opaque:
      return type_of(a) == type_of(b) && equal_objects(a, b);
    default:
      return charge(1) && a == b;
  }
}

bool Frame::equal_objects(const Value& a, const Value& b) {
  if (const auto* map = unbox_if<KeyedMap>(a)) {
    return std::ranges::equal(map->entries, unbox<KeyedMap>(b).entries, [&](const auto& x, const auto& y) {
      return equal(x.first, y.first) && equal(x.second, y.second);
    });
  }
  if (const auto* optional = unbox_if<Optional>(a)) {
    const std::optional<Value>& other = unbox<Optional>(b).value;
    if (optional->value && other) return charge(1) && equal(*optional->value, *other);
  }
  return charge(1) && charge_shallow(a) && a == b;
}

Value Frame::make_map(Entries entries) {
  bool all_strings = true;
  for (const auto& [key, value] : entries) {
    const bool whole_number = key.is_number() && key.kind() != Value::Kind::real;
    if (!key.is_string() && !key.is_bool() && !whole_number) return fail("a {} cannot be a map key", type_name(key));
    all_strings &= key.is_string();
  }
  std::sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) { return key_less(a.first, b.first); });
  const auto repeat =
      std::ranges::adjacent_find(entries, [](const auto& a, const auto& b) { return a.first == b.first; });
  if (repeat != entries.end()) return fail("repeated map key: {}", to_text(repeat->first));
  if (!all_strings) return make<KeyedMap>(std::move(entries));

  Members members;
  members.reserve(entries.size());
  for (auto& [key, value] : entries) members.push_back({std::string(key.as_string()), std::move(value)});
  return Value::map(std::move(members));
}

void Undecided::set_aside(Frame& frame, const Value* operand) {
  if (operand != nullptr) frame.fail("expected a bool, found {}", type_name(*operand));
  if (frame.exhausted()) return;
  Result failure = frame.take_failure();
  if (!failure_ || (failure.is_unknown() && failure_->is_error()))
    failure_ = std::make_unique<Result>(std::move(failure));
}

const Value* Undecided::conclude(Frame& frame, bool otherwise) const {
  if (frame.exhausted()) return nullptr;
  return failure_ ? frame.accept(*failure_) : truth(otherwise);
}

}  // namespace kw::cel
