#include <gmock/gmock.h>

#include "tests/unit/ingest/samples.hpp"

namespace kw::ingest {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

const std::string plain = R"("canary-value")", encoded = R"("Y2FuYXJ5LXZhbHVl")";
const std::string secret = R"({"kind":"Secret","apiVersion":"v1","data":{"k":)" + encoded + "}}";
const std::string applied = R"({"kubectl.kubernetes.io/last-applied-configuration":)" + to_json(secret + "\n") + "}";

std::string request(const std::string& body) { return R"("requestObject":)" + body + ","; }
std::string response(const std::string& body) { return R"("responseObject":)" + body + ","; }
std::string failure(const std::string& message) {
  return fmt::format(R"("responseStatus":{{"code":422,"message":{0},"details":{{"causes":[{{"message":{0}}}]}}}},)",
                     to_json(message));
}
std::string operation(const std::string& path, const std::string& value) {
  return request(R"([{"op":"add","path":")" + path + R"(","value":)" + value + "}]");
}

// Also checks that nothing is left, and that redacting again with another key changes nothing.
Value redacted(const std::string& line) {
  const std::string text = decode(line).texts.at(0);
  EXPECT_THAT(text, Not(HasSubstr("canary"))) << line;
  EXPECT_THAT(text, Not(HasSubstr("Y2FuYXJ5"))) << line;
  EXPECT_EQ(decode(text, text.size(), "another key").texts.at(0), text);
  return parse_json(text);
}

TEST(Redaction, CoversEveryShapeOfARequestForSecrets) {
  for (const std::string& bodies : {
           request(secret) + response(secret),
           request(R"({"stringData":{"k":)" + plain + "}}"),
           request(R"({"stringdata":{"k":)" + plain + "}}"),
           request(R"({"data":)" + plain + "}"),
           request(R"({"data":{"k":)" + encoded + R"(},"data":null})"),
           request(R"({"d\u0061ta":{"k":)" + encoded + "}}"),
           request(R"({"kind":"Status","data":{"k":)" + encoded + "}}"),
           request(R"({"metadata":{"annotations":)" + applied + "}}"),
           request(R"({"metadata":{"annotations":{"kapp.k14s.io/original":"broken canary"}}})"),
           request(R"("stringData: {k: canary}")"),
           operation("/data/k", encoded),
           operation("/data", R"({"k":)" + encoded + "}"),
           operation("/stringData/k/0", plain),
           operation("", secret),
           operation("data/k", encoded),
           operation("/metadata/annotations", applied),
           operation("/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration", to_json(secret)),
           response(R"({"kind":"SecretList","items":[{"data":{"k":)" + encoded + "}}]}"),
           response(R"({"kind":"Table","rows":[{"cells":["db"],"object":{"metadata":{"annotations":)" + applied +
                    "}}}]}"),
           response(R"({"kind":"PartialObjectMetadata","metadata":{"annotations":)" + applied + "}}"),
           response(R"({"kind":"Status","message":"Invalid value: \"canary\""})"),
           failure(R"("" is invalid: patch: Invalid value: "map[data:map[k:canary]]": illegal base64)"),
           failure("something new says canary"),
           request(secret) + failure("secrets \"db\" is forbidden: canary-value is weak"),
       }) {
    redacted(event_line("a", bodies, "secrets"));
  }
}

TEST(Redaction, FindsSecretsInsideOtherObjects) {
  const std::string holder = R"({"kind":"Template","objects":[)" + secret + "]}";
  for (const std::string& bodies : {
           request(holder) + failure("Invalid value: canary-value"),
           operation("/objects/0", secret),
           response(R"({"metadata":{"annotations":{"any":)" + to_json(holder) + "}}}"),
           request(R"({"data":{"all.yaml":"apiVersion: v1\nkind: Secret\nstringData:\n  k: canary\n"}})"),
       }) {
    redacted(event_line("a", bodies, "things"));
  }
}

TEST(Redaction, CoversWhatAWebhookPatchedIn) {
  const std::string patch = R"({"webhook":"w","patch":[{"op":"add","path":"/data/k","value":)" + encoded + "}]}";
  const Value annotations = Value::map({{"patch.webhook.admission.k8s.io/round_0_index_0", patch}});
  redacted(to_json(parse_json(event_line("a", "", "secrets")).with("annotations", annotations)));
}

TEST(Redaction, CoversTokens) {
  const Value minting = parse_json(event_line("a", response(R"({"status":{"token":"canary"}})")));
  redacted(to_json(minting.with("objectRef", Value::map({{"resource", "serviceaccounts"}, {"subresource", "token"}}))));
  redacted(event_line("a", request(R"({"spec":{"token":"canary"}})"), "tokenreviews"));
  redacted(event_line("a", request(R"({"secret":"canary","additionalSecrets":["canary"]})"), "oauthclients"));
  redacted(event_line("a", operation("/spec/tls", R"({"key":"canary"})"), "routes"));

  const auto oauth = [](const std::string& name) {
    const std::string token = R"({"metadata":{"name":")" + name + R"("},"refreshToken":"canary"})";
    const Value target = Value::map({{"resource", "oauthaccesstokens"}, {"name", name}});
    const Value event = parse_json(event_line("a", response(token) + failure("x \"" + name + "\" not found")));
    return redacted(to_json(event.with("objectRef", target).with("requestURI", "/oauthaccesstokens/" + name)));
  };
  oauth("canary-token");
  EXPECT_EQ(oauth("sha256~hash")["objectRef"]["name"], Value("sha256~hash"));
}

TEST(Redaction, ShowsWhichKeysChanged) {
  const std::string line = event_line(
      "a", request(R"({"stringData":{"k":)" + plain + R"(,"other":"x"},"data":{"gone":null}})") + response(secret),
      "secrets");
  const Value event = redacted(line);
  const Value& mark = event["responseObject"]["data"]["k"];
  EXPECT_THAT(std::string(mark.as_string()), StartsWith("redacted:"));
  EXPECT_EQ(event["requestObject"]["stringData"]["k"], mark);
  EXPECT_NE(event["requestObject"]["stringData"]["other"], mark);
  EXPECT_EQ(event["requestObject"]["data"], parse_json(R"({"gone":null})"));
  EXPECT_NE(decode(line, line.size(), "another key").event()["responseObject"]["data"]["k"], mark);
}

TEST(Redaction, DropsBodiesThatAreTooLargeToRedact) {
  std::string values = plain;
  for (int i = 0; i < 600'000; ++i) values += ",1";
  const Value event = redacted(event_line("a", request(R"({"data":[)" + values + "]}") + failure("canary"), "secrets"));
  EXPECT_EQ(event["annotations"]["kubewitness.io/dropped-requestObject"], Value("the event is too large to redact"));
}

TEST(Redaction, KeepsWhoRefused) {
  const std::string lead = R"(admission webhook "w" denied the request: )";
  const Value event = redacted(event_line("a", failure(lead + "canary is weak"), "secrets"));
  EXPECT_THAT(std::string(event["responseStatus"]["message"].as_string()), StartsWith(lead + "redacted:"));
}

TEST(Redaction, LeavesOtherEventsAsTheyAre) {
  for (const std::string& line : {
           event_line("a", request(R"({"ref":{"kind":"Secret","name":"db"},"data":{"k":"v"}})"), "configmaps"),
           event_line("a", failure(R"(secrets "db" is forbidden: User "ann" cannot get resource)"), "secrets", "get"),
           event_line("a", request(R"({"kind":"DeleteOptions","dryRun":["All"]})"), "secrets", "delete"),
           event_line("a", failure("Invalid value: 7")),
       }) {
    EXPECT_EQ(decode(line).texts.at(0), line);
  }
}

}  // namespace
}  // namespace kw::ingest
