#include "analyzers/cel/program.hpp"

#include <algorithm>

#include "analyzers/cel/compiler.hpp"

namespace kw::cel {
namespace {

bool mentions_slot(const Compiled& program, Slot slot) {
  return std::ranges::any_of(program.mentions, [&](const Mention& mention) { return mention.slot == slot; });
}

}  // namespace

const Result& Context::get(Slot slot) {
  if (slot >= variables_.size()) variables_.resize(std::max<size_t>(slot + 1, 16));
  if (!variables_[slot]) {
    auto fetched = std::make_unique<Result>(fetch(slot));  // may fetch others
    variables_[slot] = std::move(fetched);
  }
  return *variables_[slot];
}

void Context::set(Slot slot, Result result) {
  if (slot >= variables_.size()) variables_.resize(slot + 1);
  variables_[slot] = std::make_unique<Result>(std::move(result));
  std::erase_if(definitions_, [&](const auto& remembered) { return mentions_slot(*remembered->definition, slot); });
}

void Context::clear() {
  variables_.clear();
  definitions_.clear();
}

Result Context::fetch(Slot /*slot*/) { return Result::error("this variable has no value here"); }

Result Program::evaluate(Context& context, int64_t cost_limit) const {
  Frame frame(context, cost_limit);
  Value scratch;
  const Value* value = frame.run(*compiled_, {}, scratch);
  // Lists share their items, so a cheap expression can stand for a result too vast for the caller to walk.
  if (value == nullptr || (value->kind() >= Value::Kind::list && !frame.charge_deep(*value)))
    return frame.take_failure();
  return value == &scratch ? std::move(scratch) : Value(*value);
}

const std::string& Program::source() const { return compiled_->source; }

const std::vector<Mention>& Program::mentions() const { return compiled_->mentions; }

bool Program::mentions(Slot slot) const { return mentions_slot(*compiled_, slot); }

bool Program::calls(std::string_view function) const {
  return std::binary_search(compiled_->calls.begin(), compiled_->calls.end(), function);
}

Slot Environment::declare(std::string name, std::vector<std::string> fields) {
  symbols_.push_back(
      std::make_shared<const Symbol>(Symbol{.name = std::move(name), .slot = slots_, .fields = std::move(fields)}));
  return slots_++;
}

Program Environment::define(std::string name, std::string_view source) {
  Program program = compile(source);
  symbols_.push_back(std::make_shared<const Symbol>(Symbol{.name = std::move(name), .body = program.compiled_}));
  return program;
}

Program Environment::define_function(std::string name, const std::vector<std::string>& parameters,
                                     std::string_view source) {
  Program program(cel::compile(*this, source, parameters));
  symbols_.push_back(std::make_shared<const Symbol>(Symbol{.name = std::move(name),
                                                           .is_function = true,
                                                           .body = program.compiled_,
                                                           .fields = parameters,
                                                           .function = {.arity = parameters.size()}}));
  return program;
}

void Environment::add(Function function) {
  Symbol symbol{.name = function.name, .is_function = true};
  symbol.function = std::move(function);
  symbols_.push_back(std::make_shared<const Symbol>(std::move(symbol)));
}

Program Environment::compile(std::string_view source) const { return Program(cel::compile(*this, source, {})); }

}  // namespace kw::cel
