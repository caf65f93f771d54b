#include "core/text.hpp"

#include <gmock/gmock.h>

#include <random>

#include "core/error.hpp"
#include "core/time.hpp"

namespace kw {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Text, SpellsOutControlCharacters) {
  EXPECT_EQ(printable("a\x1b[2J\r\xc2\x9b\xc3\xa9"), "a\\x1b[2J\\x0d\\xc2\\x9b\xc3\xa9");
}

TEST(Text, MatchesGlobs) {
  EXPECT_TRUE(glob_match("a*b*c", "a-b-b-c"));
  EXPECT_TRUE(glob_match("*", ""));
  EXPECT_FALSE(glob_match("ab*bc", "abc"));
  EXPECT_FALSE(glob_match("a", "ab"));
}

TEST(Text, ReadsQueriesAsGoDoes) {
  EXPECT_THAT(query_values("/x?a=1&b=x%20y+z&b&ab=2", "b"), ElementsAre("x y z", ""));
  EXPECT_THAT(query_values("/x?dry%52un=All", "dryRun"), ElementsAre("All"));
  // The apiserver drops these pairs and really writes, so they must not pass for dry runs.
  EXPECT_THAT(query_values("/x?dryRun=%zz&dryRun=All;&x=dryRun=All", "dryRun"), IsEmpty());
  EXPECT_THAT(query_values("/x&dryRun=All", "dryRun"), IsEmpty());
}

TEST(Time, ReadsRfc3339) {
  EXPECT_EQ(parse_time("1970-01-01T01:00:01.5+01:00"), 1'500'000);
  EXPECT_EQ(parse_time("1970-01-01 00:00:00.123456789"), 123'456);
  for (const char* bad : {"", "2027-02-30T00:00:00Z", "2027-01-02T24:00:00Z", "2027-01-02T00:00:00Zx", "2027-01-02"}) {
    EXPECT_EQ(parse_time(bad), std::nullopt) << bad;
  }
}

TEST(Time, ReadsBackWhatItWrites) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 10'000; ++i) {
    const Time time = static_cast<Time>(random() % (200'000 * one_day)) - 50'000 * one_day;
    ASSERT_EQ(parse_time(format_time(time)), time);
  }
}

TEST(Time, RefusesAnyOtherByteInPlaceOfADigit) {
  for (const size_t at : {17, 18, 20, 21, 22, 23, 24, 25}) {
    for (int byte = 0; byte < 256; ++byte) {
      std::string text = "2027-01-02T14:38:30.123456Z";
      text[at] = static_cast<char>(byte);
      const bool is_valid = byte >= '0' && byte <= (at == 17 ? '6' : '9');
      ASSERT_EQ(parse_time(text).has_value(), is_valid) << printable(text);
    }
  }
}

TEST(Time, ReadsWhatUsersType) {
  EXPECT_EQ(parse_duration("1d12h"), 36 * one_hour);
  EXPECT_EQ(parse_duration("2w"), 14 * one_day);
  EXPECT_EQ(parse_duration("-1h"), std::nullopt);
  EXPECT_EQ(parse_moment("1970-01-02"), one_day);
  EXPECT_THROW(parse_moment("yesterday"), Error);
}

}  // namespace
}  // namespace kw
