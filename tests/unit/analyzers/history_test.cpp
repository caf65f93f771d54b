#include <gtest/gtest.h>

#include "analyzers/history/attribution.hpp"
#include "analyzers/history/diff.hpp"
#include "analyzers/history/patch.hpp"
#include "core/json.hpp"
#include "core/yaml.hpp"

namespace kw::analyzers {
namespace {

Value yaml(std::string_view text) { return parse_yaml(text, "test").at(0); }

// "path old>new", one change after another.
std::string changes(const Value& before, const Value& after) {
  std::string text;
  for (const Change& change : diff(before, after)) {
    text += (text.empty() ? "" : ", ") + change.path + " " + (change.old_value ? to_text(*change.old_value) : "") +
            ">" + (change.new_value ? to_text(*change.new_value) : "");
  }
  return text;
}

TEST(Diff, FollowsMapsToTheirLeavesAndSkipsBookkeeping) {
  EXPECT_EQ(changes(yaml("{metadata: {resourceVersion: '1'}, spec: {a: 1, b: null}}"),
                    yaml("{metadata: {resourceVersion: '2', labels: {x/y: z}}, spec: {c: {}}}")),
            "/metadata/labels/x~1y >z, /spec/a 1>, /spec/c >{}");
}

TEST(Diff, PairsListItemsByKey) {
  EXPECT_EQ(changes(yaml("l: [{name: a, v: 1}, {name: b, v: 1}]"), yaml("l: [{name: b, v: 2}]")),
            R"(/l/0 {"name":"a","v":1}>, /l/0/v 1>2)");
  EXPECT_EQ(changes(yaml("l: [{v: 1}, {v: 2}]"), yaml("l: [{v: 0}, {v: 1}, {v: 2}]")), R"(/l/0 >{"v":0})");
  EXPECT_EQ(changes(yaml("l: [{name: a}, {name: b}]"), yaml("l: [{name: b}, {name: a}]")).substr(0, 4), "/l [");
  EXPECT_EQ(changes(yaml("l: [a]"), yaml("l: [a, b]")), R"(/l ["a"]>["a","b"])");
}

std::string patched(std::string_view object, std::string_view patch, PatchType type) {
  const auto result = apply_patch(yaml(object), yaml(patch), type, "flux");
  return result ? to_json(result->without("metadata")) : "refused";
}

TEST(Patch, Merge) {
  EXPECT_EQ(patched("{a: {b: 1, c: 2}, env: [{name: x}]}", "{a: {b: null, d: {e: null}}, env: [{name: z}]}",
                    PatchType::merge),
            R"({"a":{"c":2,"d":{}},"env":[{"name":"z"}]})");
}

TEST(Patch, Strategic) {
  EXPECT_EQ(
      patched("{env: [{name: a, value: '1'}, {name: b}], args: [x], finalizers: [f, g]}",
              "{$setElementOrder/env: [{name: c}, {name: a}], env: [{name: c}, {name: b, $patch: delete}], args: [z],"
              " $deleteFromPrimitiveList/finalizers: [f]}",
              PatchType::strategic),
      R"({"args":["z"],"env":[{"name":"c"},{"name":"a","value":"1"}],"finalizers":["g"]})");
  EXPECT_EQ(patched("s: {type: A, a: 1}", "s: {$retainKeys: [type], type: B}", PatchType::strategic),
            R"({"s":{"type":"B"}})");
}

TEST(Patch, Json) {
  EXPECT_EQ(patched("{l: [1, 3], a: x}", "[{op: add, path: /l/1, value: 2}, {op: move, from: /a, path: /l/-}]",
                    PatchType::json),
            R"({"l":[1,2,3,"x"]})");
  EXPECT_EQ(patched("{a: 1}", "[{op: remove, path: /b}]", PatchType::json), "refused");
}

TEST(Patch, ApplyRemovesOnlyWhatItsManagerAloneGaveUp) {
  EXPECT_EQ(patched(R"(
metadata:
  managedFields:
    - {manager: flux, operation: Apply, fieldsV1: {"f:spec": {"f:a": {}, "f:b": {}, "f:c": {},
        "f:env": {'k:{"name":"x"}': {".": {}, "f:name": {}}}}}}
    - {manager: other, operation: Update, fieldsV1: {"f:spec": {"f:b": {}}}}
spec: {a: 1, b: 1, c: 1, defaulted: 1, env: [{name: x}, {name: z}]})",
                    "spec: {c: 2}", PatchType::apply),
            R"({"spec":{"b":1,"c":2,"defaulted":1,"env":[{"name":"z"}]}})");
}

// "the write's own changes | those of missed writes"
std::string blame(std::string_view old, Verb verb, std::string_view request, std::string_view after, bool gap = false) {
  const Value event =
      Value::map({{"userAgent", "me/1"}, {"requestObject", yaml(request)}, {"responseObject", yaml(after)}});
  const Write write({.verb = verb, .shown = Shown::object, .gap = gap}, event);
  const Attribution split = attribute({.object = yaml(old), .exact = true}, yaml(after), write);
  EXPECT_TRUE(!split.gap.empty() || diff(yaml(old), split.before).empty());
  return changes(split.before, yaml(after)) + " | " + changes(yaml(old), split.before);
}

TEST(Attribution, TheNextWriterDoesNotInheritAMissedChange) {
  EXPECT_EQ(blame("{metadata: {generation: 1}, spec: {a: 1, b: 1}}", Verb::patch, "spec: {b: 2}",
                  "{metadata: {generation: 3}, spec: {a: 2, b: 2}}"),
            "/spec/b 1>2 | /spec/a 1>2");
  // Nothing but the patch itself shows this one.
  EXPECT_EQ(blame("metadata: {labels: {owner: m}}", Verb::patch, "metadata: {labels: {rack: r}}",
                  "metadata: {labels: {rack: r}}"),
            "/metadata/labels/rack >r | /metadata/labels/owner m>");
}

TEST(Attribution, DefaultsBelongToTheWriteThatCausedThem) {
  EXPECT_EQ(blame("{metadata: {generation: 1}, spec: {a: 1, derived: 1}}", Verb::patch, "spec: {a: 2}",
                  "{metadata: {generation: 2}, spec: {a: 2, derived: 2}}"),
            "/spec/a 1>2, /spec/derived 1>2 | ");
  EXPECT_EQ(blame("spec: {type: A}", Verb::patch, "spec: {type: B}", "spec: {type: B, port: 1}"),
            "/spec/port >1, /spec/type A>B | ");
}

TEST(Attribution, RepeatingAMissedChangeIsNoChange) {
  EXPECT_EQ(
      blame(
          "{metadata: {generation: 1, managedFields: [{manager: first}]}, spec: {a: 1}}", Verb::patch, "spec: {a: 2}",
          R"({metadata: {generation: 2, managedFields: [{manager: lost, fieldsV1: {"f:spec": {"f:a": {}}}}]}, spec: {a: 2}})"),
      " | /spec/a 1>2");
}

TEST(Attribution, AnUpdateAfterAGapGetsOnlyWhatManagedFieldsGiveIt) {
  const char* after = R"(
metadata:
  managedFields:
    - {manager: lost, fieldsV1: {"f:spec": {"f:a": {}}}}
    - {manager: me, fieldsV1: {"f:spec": {"f:b": {}}}}
spec: {a: 2, b: 2})";
  EXPECT_EQ(
      blame("{metadata: {managedFields: [{manager: first}]}, spec: {a: 1, b: 1}}", Verb::update, after, after, true),
      "/spec/b 1>2 | /spec/a 1>2");
  EXPECT_EQ(blame("spec: {a: 1}", Verb::update, "spec: {a: 2}", "spec: {a: 2}", true), " | /spec/a 1>2");
  EXPECT_EQ(blame("spec: {a: 1}", Verb::update, "spec: {a: 2}", "spec: {a: 2}"), "/spec/a 1>2 | ");
}

}  // namespace
}  // namespace kw::analyzers
