#include "cli/serve/senders.hpp"

#include <gtest/gtest.h>

namespace kw::cli {
namespace {

TEST(Senders, ALoneSenderNeverWaitsForCompany) {
  Senders senders;
  const auto only = std::make_shared<int>();
  EXPECT_FALSE(senders.note_waiting(only, 0));
  senders.note_answered(only, 1);
  EXPECT_FALSE(senders.note_waiting(only, 2));
}

TEST(Senders, CompanyIsAnOpenConnectionThatWasAnsweredLately) {
  Senders senders;
  const auto waiting = std::make_shared<int>();
  auto other = std::make_shared<int>();
  senders.note_answered(other, 0);
  EXPECT_TRUE(senders.note_waiting(waiting, 1));
  EXPECT_FALSE(senders.note_waiting(waiting, one_second));

  senders.note_answered(other, one_second);
  other.reset();
  EXPECT_FALSE(senders.note_waiting(waiting, one_second));
}

}  // namespace
}  // namespace kw::cli
