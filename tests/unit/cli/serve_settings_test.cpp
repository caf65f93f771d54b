#include <gmock/gmock.h>

#include "api/coverage/audit_policy.hpp"
#include "cli/serve/options.hpp"
#include "cli/serve/retention.hpp"
#include "core/error.hpp"
#include "core/json.hpp"
#include "core/yaml.hpp"

namespace kw::cli {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

Arguments settings(const std::string& config, std::map<std::string, std::vector<std::string>> flags = {}) {
  flags.try_emplace("kafka-property");
  return with_settings({std::move(flags), parse_yaml(config, "config").front()});
}

TEST(Settings, AFlagBeatsTheFile) {
  const Arguments arguments =
      settings("serve: {listen: a, cluster: b, behindProxy: false, follow: c}", {{"listen", {"d"}}});
  EXPECT_EQ(arguments.text("listen"), "d");
  EXPECT_EQ(arguments.text("cluster"), "b");
  EXPECT_EQ(arguments.text("follow"), "c");
  EXPECT_FALSE(arguments.has("behind-proxy"));
  EXPECT_THROW(settings("serve: {behindProxy: maybe}"), Error);
  EXPECT_THROW(settings("serve: {listen: [a, b]}"), Error);
}

TEST(Settings, SaslGoesOverTlsUnlessThatIsTurnedOff) {
  const auto properties = [](const std::string& section) {
    return kafka_settings(settings("kafka: " + section, {{"kafka-property", {"a=b=c"}}})).properties;
  };
  EXPECT_THAT(properties("{sasl: {username: u}}"), Contains(Pair("security.protocol", "sasl_ssl")));
  EXPECT_THAT(properties("{sasl: {username: u}, tls: false}"), Contains(Pair("security.protocol", "sasl_plaintext")));
  EXPECT_THAT(properties("{properties: {a: 1, d: 2}}"), ElementsAre(Pair("a", "b=c"), Pair("d", "2")));
}

TEST(Settings, Shares) {
  const ingest::KafkaShare share = kafka_share(settings("kafka: {shard: 1/2, partitions: [2, 3]}"));
  EXPECT_TRUE(share.owns(3));
  EXPECT_FALSE(share.owns(1) || share.owns(2));
  EXPECT_THROW(kafka_share(settings("kafka: {shard: 2/2}")), Error);
}

TEST(Settings, Sizes) {
  EXPECT_EQ(parse_size("500MB"), 500'000'000);
  EXPECT_EQ(parse_size("1.5Ki"), 1536);
  EXPECT_EQ(parse_size("42"), 42);
  for (const char* bad : {"", "0", "-1G", "5m", "1e3", "9999999999T"}) EXPECT_THROW(parse_size(bad), Error) << bad;
}

TEST(AuditPolicy, SecretsAreDecidedBeforeAnyEntryThatLogsBodies) {
  const std::string policy = to_json(api::audit_policy_for(*rules::load_rules({}, {})));
  ASSERT_THAT(policy, HasSubstr("RequestResponse"));
  EXPECT_LT(policy.rfind("\"secrets"), policy.find("RequestResponse"));
  EXPECT_LT(policy.rfind("serviceaccounts/token"), policy.find("RequestResponse"));
}

TEST(AuditPolicy, OnlyTheBodiesThatRulesNeedAreLogged) {
  const Value config = parse_yaml("{disable: ['*'], enable: [tinkerbell-hardware-in-use]}", "config").front();
  const Value policy = api::audit_policy_for(*rules::load_rules({}, config));
  ASSERT_EQ(policy["rules"].items().size(), 4);
  EXPECT_EQ(to_json(policy["rules"].items()[2]["resources"]),
            R"([{"group":"tinkerbell.org","resources":["hardware","hardware/*"]}])");
}

}  // namespace
}  // namespace kw::cli
