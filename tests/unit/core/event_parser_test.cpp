#include "core/event_parser.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "core/event_fields.hpp"

namespace kw {
namespace {

constexpr std::string_view native =
    R"({"kind":"Event","auditID":"1","stage":"ResponseComplete","requestURI":"/x?fieldManager=m","verb":"patch",)"
    R"("user":{"username":"ann","groups":["a","b"]},"impersonatedUser":{"username":"bob"},"sourceIPs":["1","2"],)"
    R"("userAgent":"kubectl","objectRef":{"resource":"pods","name":"db"},"responseStatus":{"code":200},)"
    R"("stageTimestamp":"2027-01-02T14:38:31.000000Z"})";

std::string describe(const Event& event) {
  return fmt::format("{} {} {} {} {} {} {} {}", event.caller->key, event.audit_id, event.time, name_of(event.verb),
                     event.resource, event.name, event.code, event.field_manager);
}

// Splices in what could move a member across the caller's bounds, or into a string.
std::string mutated(std::mt19937& random) {
  static const std::vector<std::string> pieces = {R"(,"user":{"username":"eve"})",
                                                  R"(,"objectRef":{"name":"other"})",
                                                  R"(,"objectRef":{)",
                                                  R"(,"user":{)",
                                                  R"(,"verb":"get")",
                                                  R"(,"userAgent":"curl")",
                                                  R"(,"\u0075ser":{"username":"eve"})",
                                                  R"(,"x":[)",
                                                  "\"",
                                                  "\\",
                                                  "{",
                                                  "}",
                                                  "]",
                                                  ",",
                                                  " ",
                                                  "\xff"};
  std::string text(native);
  for (auto changes = random() % 3; changes > 0; --changes) {
    size_t at = random() % text.size();
    if (random() % 2 == 0) at = std::min(text.find(',', at), text.size() - 1);
    text.replace(at, random() % 4 == 0 ? random() % 12 : 0, pieces[random() % pieces.size()]);
  }
  return text;
}

TEST(EventParser, SettingTheCallerAsideChangesNothing) {
  std::mt19937 random(1);
  EventParser quick, plain;
  simdjson::dom::parser parser;
  int changed_and_taken = 0, declined = 0;
  for (int round = 0; round < 30'000; ++round) {
    const std::string text = mutated(random), cluster = round % 2 == 0 ? "a" : "b";
    EventBatch batch;
    const EventFields* fields = quick.parse_native(text, cluster, batch);
    if (fields == nullptr) {
      ++declined;
      continue;
    }
    changed_and_taken += text == native ? 0 : 1;
    element root;
    ASSERT_EQ(parser.parse(text).get(root), simdjson::SUCCESS) << text;
    ASSERT_EQ(quick.add(*fields, text, cluster, batch), plain.add(EventFields(root), text, cluster, batch)) << text;
    if (batch.events.empty()) continue;
    ASSERT_EQ(describe(batch.events[0]), describe(batch.events[1])) << text;
  }
  EXPECT_GT(changed_and_taken, 1000);
  EXPECT_GT(declined, 1000);
}

}  // namespace
}  // namespace kw
