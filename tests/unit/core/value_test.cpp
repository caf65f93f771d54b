#include <gmock/gmock.h>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/pointer.hpp"
#include "core/yaml.hpp"

namespace kw {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Json, PrintsKeysInOrderAndKeepsTheLaterDuplicate) {
  EXPECT_EQ(to_json(parse_json(R"({"b":1,"a":[true,null,1.5],"b":18446744073709551615})")),
            R"({"a":[true,null,1.5],"b":18446744073709551615})");
}

TEST(Json, LazyMapsOutliveTheirTextAndEachOther) {
  const std::string text =
      R"({"z":{"b":{"c":[{"d":1},{}]},"b":{"c":[{"e":"a string that is too long to be inline"}]}},"a":{}})";
  const Value inner = parse_json_lazily(std::string(text))["z"]["b"];
  EXPECT_EQ(to_json(parse_json_lazily(R"({"other":{"x":1}})")), R"({"other":{"x":1}})");
  EXPECT_EQ(inner, parse_json(text)["z"]["b"]);
  EXPECT_EQ(to_json(parse_json_lazily(text).with("m", 1)), to_json(parse_json(text).with("m", 1)));
  EXPECT_THAT([] { parse_json_lazily(R"({"a":{"b":tru}})"); }, ThrowsMessage<Error>(HasSubstr("invalid JSON")));
}

TEST(Json, EscapesWhatATerminalWouldActOn) {
  EXPECT_EQ(to_json("\x1b[0m\"\\\n\x7f\xc2\x9b\xc3\xa9"), "\"\\u001b[0m\\\"\\\\\\n\\u007f\\u009b\xc3\xa9\"");
}

TEST(Value, ComparesNumbersByValue) {
  EXPECT_EQ(parse_json("[2]"), parse_json("[2.0]"));
  EXPECT_EQ(Value(2), Value::unsigned_integer(2));
  EXPECT_NE(Value(-1), Value::unsigned_integer(UINT64_MAX));
  EXPECT_NE(Value(1), Value(true));
}

TEST(Value, CanBeAssignedItsOwnChild) {
  Value value = parse_json(R"({"a":{"b":"a string that is too long to be stored inline"}})");
  value = value["a"];
  value = value["b"];
  EXPECT_EQ(value.as_string(), "a string that is too long to be stored inline");
}

TEST(Value, KeepsStringsAndMapsOfEverySize) {
  Members members;
  for (size_t size = 0; size < 60; ++size) {
    const std::string text(size, 'x');
    members.push_back({text, text});
    const Value map = parse_json(to_json(Value::map(members)));
    for (const Member& member : members) ASSERT_EQ(map[member.key].as_string(), member.key);
    ASSERT_EQ(map.find("y"), nullptr);
  }
}

TEST(Value, NamesTheKeyThatWasMeant) {
  EXPECT_THAT([] { require_known_keys(parse_json(R"({"rulse":1})"), {"rules", "kafka"}, "config"); },
              ThrowsMessage<Error>("config: unknown key 'rulse'; did you mean 'rules'?"));
}

TEST(Pointer, FindsSetsAndRemoves) {
  const Value root = parse_json(R"({"a/b":{"~":[1,2]}})");
  const std::string list = child_pointer(child_pointer("", "a/b"), "~");
  EXPECT_EQ(list, "/a~1b/~0");
  EXPECT_EQ(*find_pointer(root, list + "/1"), Value(2));
  EXPECT_EQ(find_pointer(root, list + "/2"), nullptr);
  EXPECT_EQ(to_json(with_pointer(root, list + "/0", std::nullopt)), R"({"a/b":{"~":[2]}})");
  EXPECT_EQ(to_json(with_pointer(Value(), "/x/y", Value(1))), R"({"x":{"y":1}})");
  EXPECT_EQ(with_pointer(root, "/x/y", std::nullopt), root);
  EXPECT_FALSE(is_within("/specs", "/spec"));
}

TEST(Yaml, TypesScalarsAsKubectlDoes) {
  EXPECT_EQ(to_json(parse_yaml("[yes, 'yes', 0644, 1.5, '1', 1.2.3, ~, 1e3]", "x").at(0)),
            R"([true,"yes",420,1.5,"1","1.2.3",null,1000])");
}

TEST(Yaml, ReadsBackWhatItWrites) {
  const Value value = parse_json(R"({"on":"no","n":"","a: b":["1","0x1f","2027-01-02","a\nb\u001b",{},[],null,-2.5]})");
  EXPECT_EQ(parse_yaml(to_yaml(value), "x").at(0), value);
}

TEST(Yaml, SaysWhereItIsBroken) {
  EXPECT_THAT([] { parse_yaml("a: 1\nb: [", "rules.yaml"); }, ThrowsMessage<Error>(HasSubstr("rules.yaml:2:")));
  EXPECT_THAT([] { parse_yaml("&a [*a]", "loop.yaml"); }, ThrowsMessage<Error>(HasSubstr("too deep")));
}

}  // namespace
}  // namespace kw
