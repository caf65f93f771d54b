#include "ingest/ordered_writer.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <random>
#include <thread>

#include "core/error.hpp"
#include "tests/unit/ingest/samples.hpp"

namespace kw::ingest {
namespace {

constexpr int turns = 300;

Delivery delivery_of(int id) {
  Decoder decoder("key");
  decoder.start({.source = "test"});
  decoder.feed(event_lines(id, 1));
  decoder.finish();
  return decoder.take();
}

// Returns the turns in the order in which they ended.
std::vector<std::string> write_from_threads(OrderedWriter& writer) {
  std::atomic<int> next = 0;
  std::vector<std::string> ended;
  const auto work = [&](unsigned seed) {
    std::mt19937 random(seed);
    for (int turn = next++; turn < turns; turn = next++) {
      std::this_thread::sleep_for(std::chrono::microseconds(random() % 300));
      if (turn % 10 == 0) writer.write(turn, {});
      writer.end_turn(turn, delivery_of(turn), [&ended, turn] { ended.push_back(std::to_string(turn)); });
    }
  };
  std::vector<std::jthread> threads(6);
  for (unsigned seed = 0; seed < threads.size(); ++seed) threads[seed] = std::jthread(work, seed);
  threads.clear();
  return ended;
}

TEST(OrderedWriter, KeepsTheOrderOfTurns) {
  CollectingSink sink;
  OrderedWriter writer(sink);
  EXPECT_EQ(write_from_threads(writer), numbers(turns));
  EXPECT_EQ(writer.finish().stored, turns);
  EXPECT_EQ(sink.collected().ids, numbers(turns));
}

TEST(OrderedWriter, WritesNothingAfterAFailureAndLetsEveryThreadGo) {
  CollectingSink sink;
  sink.fail_next();
  OrderedWriter writer(sink);
  EXPECT_TRUE(write_from_threads(writer).empty());
  EXPECT_THROW(writer.finish(), Error);
  EXPECT_TRUE(sink.collected().ids.empty());
}

}  // namespace
}  // namespace kw::ingest
