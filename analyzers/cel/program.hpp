#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/value.hpp"

// The Common Expression Language as Kubernetes has it, on JSON values. docs/cel.md lists the functions.
namespace kw::cel {

// Kubernetes' limit for one expression. A unit is about one operation, or ten bytes or one item read or made.
constexpr int64_t default_cost_limit = 1'000'000;

// A value, or why there is none. Errors and unknowns spread through an expression, except where the answer does not
// depend on them: `false && x`, `true || x`, all() and exists(). Where those meet both, the unknown wins.
struct Result {
  enum class Status : uint8_t { value, error, unknown };

  Result() = default;
  Result(Value known) : value(std::move(known)) {}
  static Result error(std::string reason) { return {Status::error, std::move(reason)}; }
  static Result unknown(std::string reason) { return {Status::unknown, std::move(reason)}; }

  bool ok() const { return status == Status::value; }
  bool is_error() const { return status == Status::error; }
  bool is_unknown() const { return status == Status::unknown; }

  Status status = Status::value;
  Value value;  // null unless ok()
  std::string reason;

 private:
  Result(Status failure, std::string why) : status(failure), reason(std::move(why)) {}
};

// A declared variable's number. They count from 0 in the order of declaration.
using Slot = size_t;

struct Compiled;

// What expressions are evaluated against. One thread uses it, for any number of programs whose environments agree on
// their slots. Host functions may cast it to the class that their host derived.
class Context {
 public:
  virtual ~Context() = default;

  // The variable's value, fetched when first asked for. The reference lasts until the slot is set again.
  const Result& get(Slot slot);
  // Gives a variable a value, and forgets the definitions that mention it. Not for use during an evaluation.
  void set(Slot slot, Result result);
  // Forgets everything, so that this context can serve another subject.
  void clear();

 protected:
  // The default is an error, for hosts that `set` every variable.
  virtual Result fetch(Slot slot);

 private:
  friend class Frame;
  struct Remembered {
    std::shared_ptr<const Compiled> definition;
    Result result;
  };

  std::vector<std::unique_ptr<Result>> variables_;
  std::vector<std::unique_ptr<Remembered>> definitions_;
};

// The arguments of a call. For a member function the receiver comes first. None is an error or unknown.
class Arguments {
 public:
  explicit Arguments(std::span<const Value* const> values) : values_(values) {}

  size_t size() const { return values_.size(); }
  const Value& operator[](size_t index) const { return *values_[index]; }

 private:
  std::span<const Value* const> values_;
};

// A function of the host. Several may share a name if they differ in `arity` or `member`.
struct Function {
  std::string name;
  size_t arity = 0;     // counts a member function's receiver
  bool member = false;  // called as x.name(...)
  std::function<Result(Context&, Arguments)> call;
};

// what() is "LINE:COLUMN: PROBLEM". Both count from 1, columns in characters.
class CompileError : public Error {
 public:
  CompileError(int at_line, int at_column, std::string why)
      : Error("{}:{}: {}", at_line, at_column, why), line(at_line), column(at_column), problem(std::move(why)) {}

  int line;
  int column;
  std::string problem;  // ends in a hint where a name looks misspelt
};

// A declared variable that a program may read, itself or through a definition or function.
struct Mention {
  Slot slot = 0;
  std::string field;  // the field selected from it, or "" where it is used whole

  auto operator<=>(const Mention& other) const = default;
};

// A compiled expression. Immutable, cheap to copy and thread-safe; it does not need its environment to live on.
class Program {
 public:
  // Throws only what the context or a host function throws. Passing the cost limit is an error that nothing absorbs.
  Result evaluate(Context& context, int64_t cost_limit = default_cost_limit) const;

  const std::string& source() const;
  const std::vector<Mention>& mentions() const;  // sorted and distinct
  bool mentions(Slot slot) const;
  // Whether it may call this host function, itself or through a definition or function.
  bool calls(std::string_view function) const;

 private:
  friend class Environment;
  explicit Program(std::shared_ptr<const Compiled> compiled) : compiled_(std::move(compiled)) {}

  std::shared_ptr<const Compiled> compiled_;
};

struct Symbol;

// The names that expressions may use. Copy one to extend it; a later name hides an earlier one.
// Functions that take source text throw CompileError.
class Environment {
 public:
  // A variable that the context supplies. The name may be dotted. If `fields` are given, selecting any other field
  // of it is a compile error with a hint.
  Slot declare(std::string name, std::vector<std::string> fields = {});

  // A name, such as "variables.containers", for an expression over the names so far. It is evaluated when first
  // needed, once for each context.
  Program define(std::string name, std::string_view source);

  // A global function written in CEL, over its parameters and the names so far.
  Program define_function(std::string name, const std::vector<std::string>& parameters, std::string_view source);

  void add(Function function);

  Program compile(std::string_view source) const;

  const std::vector<std::shared_ptr<const Symbol>>& symbols() const { return symbols_; }

 private:
  std::vector<std::shared_ptr<const Symbol>> symbols_;
  Slot slots_ = 0;
};

// "int", "string", "map", "google.protobuf.Timestamp" and so on, for messages.
std::string_view type_name(const Value& value);

// A CEL timestamp, from microseconds since 1970.
Value timestamp_value(int64_t microseconds);

// The length of a CEL duration in microseconds, if `value` is one.
std::optional<int64_t> duration_microseconds(const Value& value);

}  // namespace kw::cel
