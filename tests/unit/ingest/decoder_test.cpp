#include <gmock/gmock.h>

#include <random>

#include "core/event_parser.hpp"
#include "core/files.hpp"
#include "core/pointer.hpp"
#include "ingest/limits.hpp"
#include "tests/unit/ingest/samples.hpp"

namespace kw::ingest {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

const std::string a = event_line("a"), b = event_line("b"), c = event_line("c");

std::string list_of(const std::string& items) {
  return R"({"kind":"EventList","apiVersion":"audit.k8s.io/v1","metadata":{},"items":[)" + items + "]}\n";
}

std::string wrapped(const std::string& line) {
  return R"({"timestamp":1798902000000,"message":)" + to_json(line) + "}";
}

std::string annotation(const Value& event, std::string_view name) {
  return std::string(event["annotations"][fmt::format("kubewitness.io/{}", name)].as_string());
}

// NOLINTBEGIN(performance-inefficient-string-concatenation): inputs read best as sums.

TEST(Decoder, KeepsNativeTextByteForByte) {
  const std::string odd = event_line("a", R"("future": 1.50 ,"requestObject":{"x":"\u0026\/"},)");
  for (const std::string& input : {odd, odd + "\r\n", list_of(odd), "[" + odd + "]", wrapped(odd), "node " + odd}) {
    EXPECT_THAT(decode(input).texts, ElementsAre(odd)) << input;
  }
}

TEST(Decoder, GivesTheSameEventsHoweverTheBytesArrive) {
  const std::string tricky = event_line("b", R"("requestObject":{"x":"}]\\","y":"\"{\\\"",")" + std::string(63, 'k') +
                                                 R"(":[{"level":1},{"level":2}]},)");
  const std::string pretty = to_json(parse_json(tricky), 2);
  for (const std::string& input :
       {list_of(a + "," + tricky + "," + c), a + tricky + c, "\xef\xbb\xbf" + a + "\n" + pretty + c,
        "[\n" + a + ",\n" + pretty + ", " + to_json(c) + "]", list_of(a) + list_of(tricky + "," + c)}) {
    for (const size_t piece : {1, 2, 7, 63, 64, 65, 1000, 100'000}) {
      const Collected all = decode(input, piece);
      EXPECT_THAT(all.ids, ElementsAre("a", "b", "c")) << piece << input;
      EXPECT_THAT(all.quarantined, IsEmpty()) << piece << input;
    }
  }
}

TEST(Decoder, KeepsAnEventWithoutABodyThatDoesNotParse) {
  const std::string deep = std::string(1024, '[') + std::string(1024, ']');
  for (const std::string& poison : {std::string(30, '9'), std::string("1e999"), std::string(R"("\ud800")"), deep}) {
    const std::string bad = event_line("b", R"("requestObject":{"x":)" + poison + R"(},"responseObject":{"y":1},)");
    const std::string record = R"({"event":)" + bad + "}";
    for (const std::string& input :
         {a + "\n" + bad + "\n" + c, list_of(a + "," + bad + "," + c), a + bad + c,
          wrapped(a) + wrapped(bad) + wrapped(c), R"({"records":[)" + a + "," + record + "," + c + "]}\n"}) {
      const Collected all = decode(input);
      ASSERT_THAT(all.ids, ElementsAre("a", "b", "c")) << input;
      EXPECT_EQ(all.event(1).find("requestObject"), nullptr);
      EXPECT_EQ(all.event(1)["responseObject"]["y"], Value(1));
      EXPECT_NE(annotation(all.event(1), "dropped-requestObject"), "");
    }
  }
}

TEST(Decoder, KeepsAnEventWithBytesThatAreNoUnicode) {
  const Value event = decode(event_line("a", "\"userAgent\":\"x\xffy\",\"requestObject\":{\"x\":\"\xc3\"},")).event();
  EXPECT_EQ(event["userAgent"], Value("x\uFFFDy"));
  EXPECT_THAT(annotation(event, "dropped-requestObject"), HasSubstr("UTF-8"));
}

TEST(Decoder, AHalfWrittenLineCostsNoNeighbour) {
  const std::string whole = event_line("b", R"("requestObject":{"list":[{"x":"{"},{"y":[1,2]}]},)");
  for (size_t length = 1; length < whole.size(); ++length) {
    for (const std::string& gap : {std::string("\n"), std::string(), std::string(9, '\0'), std::string("\r\n\n")}) {
      const std::string input = a + "\n" + whole.substr(0, length) + gap + c + "\n" + whole.substr(0, length);
      const Collected all = decode(input);
      ASSERT_THAT(all.ids, ElementsAre("a", "c")) << input;
      ASSERT_EQ(all.quarantined.size(), 2) << input;
      EXPECT_EQ(all.quarantined[0].place, "line 2");
    }
  }
}

TEST(Decoder, QuarantinesTextOnlyWhereItCannotBeSecret) {
  const std::string secret = event_line("s", R"("requestObject":{"x":"hunter2"},)");
  const Collected all = decode(a.substr(0, 90) + "\n" + secret.substr(0, secret.size() - 9) + "\nhunter2\n" + c);
  ASSERT_EQ(all.quarantined.size(), 3);
  EXPECT_EQ(all.quarantined[0].text, a.substr(0, 90));
  EXPECT_EQ(all.quarantined[1].text, std::nullopt);
  EXPECT_EQ(all.quarantined[1].length, secret.size() - 9);
  EXPECT_EQ(all.quarantined[2].text, std::nullopt);
}

TEST(Decoder, KeepsTheWholeItemsOfAListThatBreaksOff) {
  for (const char* start : {"[", R"({"items":[)", R"({"records":[)"}) {
    for (const std::string& end : {std::string(), "," + c.substr(0, 50)}) {
      const Collected all = decode(start + a + "," + b + end);
      EXPECT_THAT(all.ids, ElementsAre("a", "b")) << start;
      EXPECT_EQ(all.quarantined.size(), 1) << start << end;
    }
  }
}

TEST(Decoder, NeverTakesAnEventFromInsideABody) {
  const std::string line = event_line("b", R"("requestObject":{"n":1e999,"items":[)" + a + "," + c + "]},");
  EXPECT_THAT(decode(line).ids, ElementsAre("b"));
  EXPECT_THAT(decode(list_of(line)).ids, ElementsAre("b"));
  EXPECT_THAT(decode(line.substr(0, line.size() - 9) + "\n").ids, IsEmpty());
}

TEST(Decoder, KeepsWhoWhatAndWhenOfAnEventThatCloudWatchCut) {
  const std::string line = event_line("a", R"("requestObject":{"x":1},"responseObject":{"y":"long"},)");
  const std::string cut = line.substr(0, line.find("long")) + "[Truncated...]";
  for (const std::string& input : {wrapped(cut), "2027-01-02T15:00:00.000Z " + cut}) {
    const Value event = decode(input).event();
    EXPECT_EQ(event["user"]["username"], Value("ann"));
    EXPECT_EQ(event["requestObject"]["x"], Value(1));
    EXPECT_EQ(event["stageTimestamp"], Value("2027-01-02T15:00:00.000000Z"));
    EXPECT_NE(annotation(event, "truncated"), "");
    EXPECT_NE(annotation(event, "dropped-responseObject"), "");
  }
  EXPECT_EQ(annotation(decode(cut + "\n" + b).event(), "time-from"), "unknown");
}

TEST(Decoder, KeepsAnOversizeEventWithoutItsBodies) {
  const std::string huge =
      event_line("b", R"("responseObject":{"x":")" + std::string(max_event_bytes + 2'000'000, 'x') + "\"},");
  for (const std::string& input :
       {a + "\n" + huge + "\n" + c, list_of(a + "," + huge + "," + c), "n " + a + "\nn " + huge + "\nn " + c}) {
    const Collected all = decode(input);
    ASSERT_THAT(all.ids, ElementsAre("a", "b", "c"));
    EXPECT_EQ(all.event(1)["stageTimestamp"], Value("2027-01-02T14:38:31.000000Z"));
    EXPECT_THAT(annotation(all.event(1), "dropped-responseObject"), HasSubstr("16 MiB"));
  }
}

TEST(Decoder, HandsOverALongListAsItArrives) {
  std::string items = wrapped(a);
  for (int i = 1; i < 40'000; ++i) items += "," + wrapped(a);
  const Collected all = decode(R"({"logGroup":"/aws/eks/prod/cluster","logEvents":[)" + items + "]}", 65536);
  EXPECT_EQ(all.ids.size(), 40'000);
  EXPECT_GE(all.deliveries, 3);
  EXPECT_EQ(all.clusters.back(), "prod");
}

TEST(Decoder, IsReusedAcrossInputsAndPrefersTheGivenCluster) {
  const std::string record = R"({"resourceId":"/x/managedClusters/Prod","properties":{"log":)" + to_json(a) + "}}";
  Decoder decoder("key");
  decoder.start({});
  decoder.feed(b + "\n[" + c);
  decoder.reset();
  for (const auto& [cluster, bytes] : {std::pair{"", record}, {"", "{oops"}, {"given", record}, {"", a}}) {
    decoder.start({.source = "kafka", .place = "offset 7", .cluster = cluster});
    decoder.feed(bytes);
    decoder.finish();
  }
  Collected all;
  all.add(decoder.take());
  EXPECT_THAT(all.clusters, ElementsAre("prod", "given", "default"));
  ASSERT_EQ(all.quarantined.size(), 1);
  EXPECT_EQ(all.quarantined[0].place, "offset 7, line 1");
}

TEST(Decoder, CountsWhatIsNoAuditEvent) {
  const std::string klog = "I0102 15:00:00.000000 1 a.go:1] \"done\" x={\"y\":1}";
  const Collected all = decode(klog + "\n" + wrapped(klog) + "\ntype=BPF msg=audit(1.2:3): op=LOAD\n{\"x\":1}\n" + a);
  EXPECT_THAT(all.skipped,
              ElementsAre(Pair("Linux auditd record", 1), Pair("klog line", 2), Pair("other JSON record", 1)));
  EXPECT_EQ(describe(all.skipped), "2 klog lines, 1 Linux auditd record, 1 other JSON record");
  EXPECT_THAT(all.quarantined, IsEmpty());
}

TEST(Decoder, AnAuditIdAloneMakesNoEvent) {
  EXPECT_THAT(decode(R"({"auditID":"a","verb":"patch","actor":{"name":"ann"}})").skipped,
              ElementsAre(Pair("other JSON record", 1)));
  EXPECT_THAT(decode(R"({"auditID":"a","method":"GET","user":{"name":"ann"}})").skipped,
              ElementsAre(Pair("Rancher API audit record", 1)));
}

TEST(Decoder, MarksABodyThatAzureReplaced) {
  const Value event = decode(R"({"AuditId":"a","Verb":"update","StageReceivedTime":"2027-01-02T14:38:31.1234567Z",)"
                             R"("User":"{\"username\":\"ann\"}","RequestObject":"skipped-too-big-size-object"})")
                          .event();
  EXPECT_EQ(event["user"]["username"], Value("ann"));
  EXPECT_EQ(event.find("requestObject"), nullptr);
  EXPECT_THAT(annotation(event, "dropped-requestObject"), HasSubstr("Azure"));
}

TEST(Decoder, ReadsValuesAsExportsAndSpreadsheetsWriteThem) {
  Decoder decoder("key");
  decoder.start({});
  decoder.feed(
      "AuditId;Verb;StageReceivedTime;ResponseStatus\r"
      "a;delete ;1970-01-01T02:00:00+0100;\"{\"\"code\"\":\"\"403\"\"}\"\r");
  decoder.finish();
  const Delivery delivery = decoder.take();
  const Event& event = delivery.batch.events.at(0);
  EXPECT_EQ(event.verb, Verb::remove);
  EXPECT_EQ(event.time, one_hour);
  EXPECT_EQ(event.code, 403);
}

TEST(Decoder, TranslatesGkeTargetsAndCodes) {
  const auto translated = [](std::string_view name, std::string_view method, int grpc) {
    const Value event = decode(fmt::format(R"({{"insertId":"a","timestamp":"2027-01-02T14:38:31Z","protoPayload":{{)"
                                           R"("serviceName":"k8s.io","resourceName":"{}","methodName":"{}",)"
                                           R"("status":{{"code":{}}}}}}})",
                                           name, method, grpc))
                            .event();
    const Value& target = event["objectRef"];
    return fmt::format("{} {}|{}|{}|{}|{} {}", event["verb"].as_string(), target["apiGroup"].as_string(),
                       target["namespace"].as_string(), target["resource"].as_string(), target["name"].as_string(),
                       target["subresource"].as_string(), event["responseStatus"]["code"].as_int());
  };
  EXPECT_EQ(translated("core/v1/namespaces/x", "io.k8s.core.v1.namespaces.delete", 5), "delete |x|namespaces|x| 404");
  EXPECT_EQ(translated("core/v1/namespaces/x/finalize", "io.k8s.core.v1.namespaces.finalize.update", 0),
            "update |x|namespaces|x|finalize 200");
  EXPECT_EQ(translated("core/v1/namespaces/x/pods/p/attach/p", "io.k8s.core.v1.pods.attach.create", 2),
            "create |x|pods|p|attach 101");
  EXPECT_EQ(translated("a.example/v1/things/t", "example.a.v1.things.patch", 7), "patch a.example||things|t| 403");
  EXPECT_EQ(translated("apis/apps/v1", "io.k8s.get", 0), "get |||| 200");
}

void find_pointers(const Value& value, const std::string& at, std::vector<std::string>& pointers) {
  if (!at.empty()) pointers.push_back(at);
  for (const Member& member : value.members()) find_pointers(member.value, child_pointer(at, member.key), pointers);
  for (size_t i = 0; i < value.items().size(); ++i)
    find_pointers(value.items()[i], fmt::format("{}/{}", at, i), pointers);
}

// The fuzzer's seeds hold a sample of every envelope.
TEST(Decoder, SurvivesAWrongTypeInEveryField) {
  const List wrong = parse_json(R"([null, true, -1, 1e300, "", "x", "{", [], [[]], [null], {}, {"":{}}])").items();
  EventParser parser;
  size_t samples = 0;
  for (const auto& seed : std::filesystem::directory_iterator("tests/fuzz/seeds/ingest_fuzzer")) {
    const auto sample = try_parse_json(read_file(seed.path()));
    if (!sample) continue;
    ++samples;
    ASSERT_EQ(decode(to_json(*sample)).ids.size(), 1) << seed.path();
    std::vector<std::string> pointers;
    find_pointers(*sample, "", pointers);
    for (const std::string& pointer : pointers) {
      for (const Value& value : wrong) {
        const Collected all = decode(a + "\n" + to_json(with_pointer(*sample, pointer, value)) + "\n" + c);
        ASSERT_TRUE(all.ids.size() >= 2 && all.ids.front() == "a" && all.ids.back() == "c") << seed.path() << pointer;
        EventBatch stored;
        for (const std::string& text : all.texts)
          ASSERT_NO_THROW(parser.add_stored(text, "", stored)) << seed.path() << pointer;
      }
    }
  }
  EXPECT_GE(samples, 20);
}

TEST(Decoder, RandomDamageToOneLineSparesTheOthers) {
  std::mt19937 random(5);
  const std::string_view letters("{}[]\",:\\\n\0 x\xff", 13);
  for (int round = 0; round < 3000; ++round) {
    std::string damaged = round % 2 == 0 ? b : wrapped(b);
    for (int hits = 1 + round % 3; hits > 0; --hits)
      damaged[random() % damaged.size()] = letters[random() % letters.size()];
    const Collected all = decode(a + "\n" + damaged + "\n" + c + "\n", 1 + random() % 2000);
    ASSERT_TRUE(all.ids.size() >= 2 && all.ids.front() == "a" && all.ids.back() == "c") << damaged;
  }
}

// NOLINTEND(performance-inefficient-string-concatenation)

}  // namespace
}  // namespace kw::ingest
