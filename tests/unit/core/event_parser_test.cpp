#include "core/event_parser.hpp"

#include <absl/strings/str_replace.h>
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

constexpr std::string_view heartbeat =
    R"({"kind":"Event","auditID":"ID","stage":"ResponseComplete","requestURI":"/x?fieldManager=m","verb":"update",)"
    R"("user":{"username":"WHO"},"userAgent":"kubelet","objectRef":{"resource":"leases","name":"db","apiVersion":"v1",)"
    R"("resourceVersion":"NUMBER"},"responseStatus":{"metadata":{},"code":200},"requestReceivedTimestamp":"START",)"
    R"("stageTimestamp":"END","annotations":{"authorization.k8s.io/reason":"allowed"}})";

std::string describe(const Event& event) {
  return fmt::format("{} {} {} {} {} {} {} {} {} {} {} {} {} {}", event.text, event.caller->key, event.audit_id,
                     event.id_key, event.time, name_of(event.verb), event.resource, event.name, event.code,
                     event.field_manager, event.base_version, event.authorization, event.has_request_body,
                     event.returned.size());
}

// Splices in what could move a member across the caller's bounds or into a string, or pass for a blank.
std::string mutated(std::string text, std::mt19937& random) {
  static const std::vector<std::string> pieces = {R"(,"user":{"username":"eve"})",
                                                  R"(,"objectRef":{"name":"other"})",
                                                  R"(,"objectRef":{)",
                                                  R"(,"user":{)",
                                                  R"(,"verb":"get")",
                                                  R"(,"userAgent":"curl")",
                                                  R"(,"\u0075ser":{"username":"eve"})",
                                                  R"(,"x":[)",
                                                  R"(,"auditID":"other")",
                                                  R"(,"\u0061uditID":"ID")",
                                                  R"(,"resourceVersion":"7")",
                                                  R"(,"\u0072esourceVersion":"NUMBER")",
                                                  R"(,"stageTimestamp":"2026-01-01T00:00:00Z")",
                                                  R"(,"requestObject":{"kind":"Lease"})",
                                                  R"(,"x":{"requestReceivedTimestamp":"START","stageTimestamp":"END"})",
                                                  "\"",
                                                  "\\",
                                                  "{",
                                                  "}",
                                                  "]",
                                                  ",",
                                                  " ",
                                                  "\xff"};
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
    const std::string text = mutated(std::string(native), random), cluster = round % 2 == 0 ? "a" : "b";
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

std::string filled_in(const std::string& form, std::mt19937& random) {
  const auto mostly = [&](const std::string& usual) {
    static const std::vector<std::string> odd = {"", "a b", "\\u0041", "\\", "\"", "\xff", "\xc3\xa9", "\t", "2027-13"};
    return random() % 16 == 0 ? odd[random() % odd.size()] : usual;
  };
  const auto time = [&] { return mostly(format_time(static_cast<Time>(random()) << 20)); };
  return absl::StrReplaceAll(form, {{R"(:"ID)", R"(:")" + mostly(fmt::format("{:x}", random()))},
                                    {"WHO", mostly(fmt::format("node-{}", random() % 3))},
                                    {"NUMBER", mostly(std::to_string(random() % 2000))},
                                    {"START", time()},
                                    {"END", time()}});
}

TEST(EventParser, FillingInAFormGivesWhatParsingDoes) {
  std::mt19937 random(1);
  EventParser quick, plain;
  simdjson::dom::parser parser;
  int changed_and_taken = 0, declined = 0;
  for (int round = 0; round < 10'000; ++round) {
    const std::string form = mutated(std::string(heartbeat), random);
    for (const std::string_view cluster : {"a", "b", "a"}) {
      const std::string text = filled_in(form, random);
      EventBatch batch;
      if (!quick.add_routine(text, cluster, batch)) {
        ASSERT_TRUE(batch.events.empty()) << text;
        ++declined;
        continue;
      }
      changed_and_taken += form == heartbeat ? 0 : 1;
      element root;
      ASSERT_EQ(parser.parse(text).get(root), simdjson::SUCCESS) << text;
      ASSERT_EQ(plain.add(EventFields(root), text, cluster, batch), EventParser::Result::added) << text;
      ASSERT_EQ(describe(batch.events[0]), describe(batch.events[1]));
    }
  }
  EXPECT_GT(changed_and_taken, 1000);
  EXPECT_GT(declined, 1000);
}

TEST(EventParser, EventsOutliveTheFormsThatTheyCameFrom) {
  const auto text_of = [](int number) {
    return absl::StrReplaceAll(
        std::string(heartbeat),
        {{"START", format_time(0)}, {"END", format_time(number)}, {R"("db")", fmt::format(R"("db-{}")", number / 2)}});
  };
  constexpr int count = 30'000;  // several times what is remembered
  EventBatch batch;
  {
    EventParser parser;
    for (int number = 0; number < count; ++number) {
      ASSERT_TRUE(parser.add_routine(batch.copy(text_of(number)), "a", batch));
    }
  }
  for (int number = 0; number < count; ++number) {
    const Event& event = batch.events[number];
    ASSERT_EQ(event.name, fmt::format("db-{}", number / 2));
    ASSERT_EQ(event.time, number);
    ASSERT_EQ(event.caller->username(), "WHO");
  }
}

}  // namespace
}  // namespace kw
