#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include <atomic>
#include <thread>

#include "analyzers/cel/program.hpp"
#include "core/files.hpp"
#include "core/json.hpp"

namespace kw::cel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string repeated(std::string_view text, size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

class CountingContext : public Context {
 public:
  int fetches = 0;

 private:
  Result fetch(Slot slot) override {
    ++fetches;
    if (slot == 0) return parse_json(R"({"spec": {"replicas": 3, "a-b": 1, "namespace": 2}, "items": [1, 2, 3]})");
    return Result::unknown("no old object");
  }
};

class Cel : public testing::Test {
 protected:
  // The value as JSON, "error: ...", "unknown: ..." or "LINE:COLUMN: ...".
  std::string run(std::string_view source) {
    try {
      const Result result = environment.compile(source).evaluate(context);
      return result.ok() ? to_json(result.value) : (result.is_error() ? "error: " : "unknown: ") + result.reason;
    } catch (const CompileError& error) {
      return error.what();
    }
  }

  Environment environment;
  const Slot object = environment.declare("object");
  const Slot old_object = environment.declare("oldObject");
  const Slot actor = environment.declare("actor", {"name", "groups"});
  CountingContext context;
};

TEST_F(Cel, AnswersAsTheApiserverDoes) {
  const std::vector<std::string> lines =
      absl::StrSplit(read_file("tests/data/cel_expressions.txt"), '\n', absl::SkipEmpty());
  ASSERT_GT(lines.size(), 100);
  for (const std::string& line : lines) {
    if (line.starts_with("fails: ")) {
      EXPECT_THAT(run(line.substr(7)), testing::ContainsRegex("^error: |invalid regular expression")) << line;
    } else if (!line.starts_with('#')) {
      EXPECT_EQ(run(line), "true") << line;
    }
  }
}

TEST_F(Cel, CompileErrorsGiveThePlaceAndAHint) {
  EXPECT_EQ(run("true &&\n  'é' == objcet.spec"), "2:10: unknown variable 'objcet'; did you mean 'object'?");
  EXPECT_EQ(run("actor.nmae"), "1:7: 'actor' has no field 'nmae'; did you mean 'name'?");
  EXPECT_EQ(run("''.startswith('')"), "1:4: unknown function 'startswith'; did you mean 'startsWith'?");
  EXPECT_EQ(run("split('a', ',')"), "1:1: there is no split(_, _); use _.split(_) or _.split(_, _)");
  EXPECT_EQ(run("object.a = 1"), "1:10: expected an operator, found '='; compare with '=='");
  EXPECT_EQ(run("[1, 2"), "1:6: expected ']', found the end of the expression");
  EXPECT_EQ(run("1 + 'a"), "1:5: this string is never closed");
  EXPECT_THAT(run(R"('\d')"), HasSubstr(R"(1:2: unknown escape '\d')"));
  EXPECT_THAT(run("object.a.matches('(')"), HasSubstr("1:18: invalid regular expression"));
  EXPECT_THAT(run("duration('5 min')"), HasSubstr("1:1: '5 min' is not a duration"));
  EXPECT_THAT(run("has(object['a'])"), HasSubstr("1:1: has() takes one field selection"));
  EXPECT_THAT(run("[1].all(x, true) && x"), HasSubstr("1:21: unknown variable 'x'"));
}

TEST_F(Cel, UnknownsSpreadUnlessTheAnswerIsDecided) {
  EXPECT_EQ(run("size(oldObject.a) > 0"), "unknown: no old object");
  EXPECT_EQ(run("has(oldObject.a) || oldObject.?a.orValue(false)"), "unknown: no old object");
  EXPECT_EQ(run("object.missing || oldObject.a"), "unknown: no old object");
  EXPECT_EQ(run("object.items.all(i, i < 3 || oldObject.a)"), "unknown: no old object");
  EXPECT_EQ(run("oldObject.a && false"), "false");
  EXPECT_EQ(run("oldObject.a || true"), "true");
  EXPECT_EQ(run("object.items.exists(i, i == 3 || oldObject.a)"), "true");
  EXPECT_EQ(run("object.missing"), "error: no such key: missing");
}

TEST_F(Cel, FetchesAVariableOnceAndOnlyIfNeeded) {
  EXPECT_EQ(run("true || object.a"), "true");
  EXPECT_EQ(context.fetches, 0);
  EXPECT_EQ(run("object.spec.replicas + size(object.items)"), "6");
  EXPECT_EQ(run("object.spec.a__dash__b + object.spec.__namespace__ + object.spec.`a-b`"), "4");
  EXPECT_EQ(context.fetches, 1);
}

TEST_F(Cel, RemembersADefinitionUntilWhatItMentionsIsSet) {
  int calls = 0;
  environment.add({.name = "count", .call = [&](Context&, Arguments) { return Value(++calls); }});
  environment.define("variables.total", "object.spec.replicas * 10 + count()");

  EXPECT_EQ(run("false && variables.total == 0"), "false");
  EXPECT_EQ(run("[variables.total, variables.?total.value()]"), "[31,31]");
  context.set(old_object, Value());
  EXPECT_EQ(run("variables.total"), "31");
  context.set(object, parse_json(R"({"spec": {"replicas": 5}})"));
  EXPECT_EQ(run("variables.total"), "52");
  EXPECT_EQ(run("variables.totl"), "1:1: unknown variable 'variables.totl'; did you mean 'total'?");
}

TEST_F(Cel, CallsHostFunctionsAndFunctionsWrittenInCel) {
  environment.add({"twice", 1, true, [](Context&, Arguments given) { return Value(given[0].as_int() * 2); }});
  environment.define_function("second", {"items"}, "items.map(x, x.twice())[1]");

  EXPECT_EQ(run("[5, 6].map(x, second([0, x]) + x)"), "[15,18]");
  EXPECT_EQ(run("second(oldObject)"), "unknown: no old object");
  EXPECT_TRUE(environment.compile("second([])").calls("twice"));
  EXPECT_FALSE(environment.compile("size([])").calls("twice"));
}

TEST_F(Cel, ReportsTheFieldsThatAProgramMentions) {
  environment.define("variables.who", "actor['name']");
  const Program program = environment.compile("[object].all(oldObject, oldObject.a == object.?spec.b + variables.who)");

  EXPECT_THAT(program.mentions(), ElementsAre(Mention{object, ""}, Mention{object, "spec"}, Mention{actor, "name"}));
  EXPECT_FALSE(program.mentions(old_object));
}

TEST_F(Cel, RefusesDeepNesting) {
  for (const std::string_view opening : {"(", "[", "{1:", "!", "size(", "true ? 1 : ", "1 + ", "object.", "object["}) {
    EXPECT_THAT(run(repeated(opening, 5'000) + "a"), HasSubstr("nested more than 250 deep")) << opening;
  }
  EXPECT_THAT(run(repeated(" ", 100'000) + "1"), HasSubstr("longer than 100000 characters"));
  EXPECT_EQ(run(repeated("false || ", 5'000) + "true"), "true");
}

TEST_F(Cel, RefusesDeepNestingThroughFunctions) {
  environment.define_function("wrap", {"x"}, "[x]");
  const auto keep_doubling = [&] {
    for (int i = 0; i < 20; ++i) environment.define_function("wrap", {"x"}, "wrap(wrap(x))");
  };
  EXPECT_THROW(keep_doubling(), CompileError);
}

TEST_F(Cel, StopsRunawayExpressionsEvenWhereAnErrorWouldBeAbsorbed) {
  const std::string shared_halves = "[1]" + repeated(".map(x, [x, x])", 60);
  const std::string long_text = "['0123456789']" + repeated(".map(s, s + s)", 14) + "[0]";
  const std::string runaways[] = {
      repeated("object.items.all(x, ", 20) + "true" + repeated(")", 20) + " || true",
      "['ab']" + repeated(".map(s, s + s)", 60),
      "[[1]]" + repeated(".map(l, l + l)", 60),
      shared_halves,
      shared_halves + " == " + shared_halves,
      shared_halves + ".flatten(60)",
      "'%s'.format(" + shared_halves + ")",
      long_text + ".replace('', " + long_text + ")",
      long_text + ".findAll('0.*x|0')",
      std::string("lists.range(9223372036854775807)"),
      std::string("lists.range(100000).distinct()"),
  };
  for (const std::string& runaway : runaways) {
    EXPECT_THAT(run(runaway), HasSubstr("error: ran past the cost limit of 1000000")) << runaway;
  }
}

TEST_F(Cel, ThreadsShareAProgram) {
  environment.define("variables.pattern", "'^' + string(object.spec.replicas)");
  const Program program = environment.compile("object.items.exists(i, string(i).matches(variables.pattern))");
  std::atomic<int> true_answers = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 100; ++i) {
        CountingContext own;
        true_answers += program.evaluate(own).value.as_bool();
      }
    });
  }
  threads.clear();
  EXPECT_EQ(true_answers, 400);
}

}  // namespace
}  // namespace kw::cel
