// Any text must compile or give a CompileError, and any program must end within its cost limit with a usable result.
#include <cstdint>
#include <cstdlib>

#include "analyzers/cel/program.hpp"
#include "core/json.hpp"

namespace kw::cel {
namespace {

constexpr int64_t cost_limit = 20'000;  // low, for more runs a second

Environment make_environment() {
  Environment environment;
  environment.declare("object");
  environment.declare("oldObject");
  environment.define("variables.names", "object.items.map(item, item.name)");
  environment.define_function("pair", {"a", "b"}, "[a, b]");
  return environment;
}

void evaluate(std::string_view source) {
  static const Environment environment = make_environment();
  static const Value object =
      parse_json(R"({"a": {"b": null, "c": 1.5}, "n": 3, "s": "añ,b", "items": [{"name": "x"}, {"name": "y"}]})");
  Context context;
  context.set(0, object);
  context.set(1, Result::unknown("not logged"));
  try {
    const Result result = environment.compile(source).evaluate(context, cost_limit);
    if (result.ok() ? to_json(result.value).empty() : result.reason.empty()) std::abort();
  } catch (const CompileError& error) {
    if (error.line < 1 || error.column < 1) std::abort();
  }
}

}  // namespace
}  // namespace kw::cel

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  kw::cel::evaluate({reinterpret_cast<const char*>(data), size});
  return 0;
}
