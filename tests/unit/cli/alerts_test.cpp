#include <gmock/gmock.h>

#include "cli/alerts/notice.hpp"
#include "core/json.hpp"

namespace kw::alerts {
namespace {

using testing::ElementsAre;

struct Step {
  Time second;
  std::string action;
  bool provisional = false;
  std::string actor = "alice";
  std::string severity = "high";
};

Value violation_of(const Step& step) {
  return Value::map({{"id", "v"},
                     {"rule", "r"},
                     {"cluster", "prod"},
                     {"time", "2026-01-01T00:00:00Z"},
                     {"message", "m"},
                     {"severity", step.severity},
                     {"provisional", step.provisional},
                     {"actor", Value::map({{"name", step.actor}})}});
}

// What a receiver that holds for 120 s hears, and at which second.
std::vector<std::string> heard(const std::vector<Step>& steps) {
  std::vector<store::JournalEntry> history;
  history.reserve(steps.size());
  for (const Step& step : steps) {
    history.push_back(
        {.recorded = step.second * one_second, .action = step.action, .record = to_json(violation_of(step))});
  }
  std::vector<std::string> lines;
  for (const Notice& notice : notices_of(history, {.hold = 2 * one_minute})) {
    lines.push_back(fmt::format("{} {}", notice.resolved ? "resolved" : "firing", notice.due / one_second));
  }
  return lines;
}

TEST(Notices, AProvisionalViolationWaits) {
  EXPECT_THAT(heard({{5, "raise", true}}), ElementsAre("firing 125"));
  EXPECT_THAT(heard({{5, "raise", true}, {124, "withdraw", true}}), ElementsAre());
  EXPECT_THAT(heard({{5, "raise", true}, {126, "withdraw", true}}), ElementsAre("firing 125", "resolved 126"));
  EXPECT_THAT(heard({{5, "raise", true}, {10, "raise"}}), ElementsAre("firing 10"));
}

TEST(Notices, ARevisionIsSentOnlyIfItChangesTheActorOrTheSeverity) {
  EXPECT_THAT(heard({{1, "raise"}, {2, "raise"}}), ElementsAre("firing 1"));
  EXPECT_THAT(heard({{1, "raise"}, {2, "raise", false, "bob"}}), ElementsAre("firing 1", "firing 2"));
  EXPECT_THAT(heard({{1, "raise"}, {2, "raise", false, "alice", "low"}, {3, "withdraw"}}),
              ElementsAre("firing 1", "resolved 2"));
  EXPECT_THAT(heard({{1, "raise"}, {2, "withdraw"}, {3, "raise"}}), ElementsAre("firing 1", "resolved 2", "firing 3"));
}

TEST(Notices, GroupsAreBoundedAndResolutionsComeLast) {
  std::vector<Notice> notices(151, {.violation = violation_of({})});
  notices.front().resolved = true;
  std::vector<std::pair<bool, size_t>> shapes;
  for (const Group& each : group(notices)) shapes.emplace_back(each.resolved, each.violations.size());
  EXPECT_THAT(shapes, ElementsAre(std::pair(false, 100), std::pair(false, 50), std::pair(true, 1)));
}

TEST(Messages, SlackGetsValidTextWithinItsLimits) {
  std::string long_name = "x";
  for (int i = 0; i < 2000; ++i) long_name += "é&";
  const Group many{.violations = std::vector(100, violation_of({.actor = long_name}))};
  const Value message = parse_json(to_json(slack_message(many, "")));
  ASSERT_EQ(message["blocks"].items().size(), 12);
  for (const Value& block : message["blocks"].items()) EXPECT_LE(block["text"]["text"].as_string().size(), 3000);
  EXPECT_EQ(message["blocks"].items().back()["text"]["text"], "and 90 more");
}

}  // namespace
}  // namespace kw::alerts
