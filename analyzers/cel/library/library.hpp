#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/cel/frame.hpp"

// The built-in operators and functions. Each file of this folder adds one library.
namespace kw::cel {

// What a built-in function works with. The arguments have the types of its Overload.
class Call : public Arguments {
 public:
  Call(Frame& running, std::span<const Value* const> values) : Arguments(values), frame(running) {}

  std::string_view text(size_t index) const { return (*this)[index].as_string(); }
  int64_t integer(size_t index) const { return (*this)[index].as_int(); }
  const List& items(size_t index) const { return (*this)[index].items(); }
  template <class Content>
  const Content& as(size_t index) const {
    return unbox<Content>((*this)[index]);
  }

  // The function's result is ignored after this.
  template <class... Args>
  Value fail(fmt::format_string<Args...> format, Args&&... args) {
    return frame.fail(format, std::forward<Args>(args)...);
  }

  Frame& frame;
};

enum class Cost : uint8_t {
  linear,  // charged for the text or items of each argument; a function that does more charges the rest itself
  own,
};

struct Overload {
  std::string_view name;
  bool member = false;
  std::vector<Type> parameters;  // a receiver first
  Value (*apply)(Call&) = nullptr;
  Cost cost = Cost::linear;
};

class Library {
 public:
  using Apply = Value (*)(Call&);

  void global(std::string_view name, std::initializer_list<Type> parameters, Apply apply, Cost cost = Cost::linear);
  void member(std::string_view name, std::initializer_list<Type> parameters, Apply apply, Cost cost = Cost::linear);

  std::vector<Overload> overloads;
};

const std::vector<Overload>& all_overloads();
// In the order in which to try them. `arity` counts a receiver.
std::vector<const Overload*> find_overloads(std::string_view name, bool member, size_t arity);
bool is_builtin(std::string_view name);

void add_operators(Library& library);
void add_conversions(Library& library);
void add_optionals(Library& library);
void add_time(Library& library);
void add_strings(Library& library);
void add_string_format(Library& library);
void add_regex(Library& library);
void add_lists(Library& library);
void add_network(Library& library);
void add_urls(Library& library);
void add_quantities(Library& library);
void add_semver(Library& library);
void add_named_formats(Library& library);

// isLessThan(), isGreaterThan() and compareTo(), from a function that gives -1, 0 or 1.
template <int (*order)(Call&)>
void add_ordering(Library& library, Type type) {
  library.member("compareTo", {type, type}, [](Call& call) -> Value { return order(call); });
  library.member("isLessThan", {type, type}, [](Call& call) -> Value { return order(call) < 0; });
  library.member("isGreaterThan", {type, type}, [](Call& call) -> Value { return order(call) > 0; });
}

// string() of a value whose JSON form is that text.
Value object_text(Call& call);

// Whether the function's second argument is a regular expression, which may be replaced by its compiled form.
bool takes_pattern(std::string_view function);
Value compile_regex(Frame& frame, std::string_view pattern);

// `items` in the order of `keys`, which must be of one ordered type.
Value sorted_by(Frame& frame, const List& items, const List& keys);

std::optional<absl::Time> parse_rfc3339(std::string_view text);
bool is_request_uri(std::string_view text);

}  // namespace kw::cel
