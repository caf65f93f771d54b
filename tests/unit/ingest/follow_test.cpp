#include "ingest/follow.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "tests/unit/ingest/samples.hpp"

namespace kw::ingest {
namespace {

namespace fs = std::filesystem;

class Follow : public testing::Test {
 protected:
  void start() { follower.emplace(log, Options(), sink); }
  void write(int count) { folder.append("audit.log", event_lines(std::exchange(written, written + count), count)); }

  void copy_and_truncate(std::string_view name) {
    fs::copy_file(log, folder / name);
    fs::resize_file(log, 0);
  }

  // Every event arrives once and in order, without help from the store's search for duplicates.
  void expect_all() {
    for (int polls = 0; polls < 6000 && std::ssize(sink.collected().ids) < written; ++polls) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    ASSERT_EQ(sink.collected().ids, numbers(written));
  }

  Folder folder;
  const std::string log = folder / "audit.log";
  int written = 0;
  CollectingSink sink;
  std::optional<Follower> follower;
};

TEST_F(Follow, WaitsForTheFileAndForTheRestOfALine) {
  start();
  const std::string line = event_lines(2, 1);
  folder.append("audit.log", event_lines(0, written = 2) + line.substr(0, 99));
  expect_all();
  follower.reset();
  start();
  folder.append("audit.log", line.substr(99) + std::string(5000, '\0'));
  ++written;
  write(1);
  expect_all();
  EXPECT_EQ(sink.collected().quarantined.size(), 0);
}

TEST_F(Follow, GoesThroughBothKindsOfRotation) {
  write(5);
  start();
  expect_all();
  write(5);
  fs::rename(log, folder / "elsewhere");
  write(5);
  expect_all();
  write(5);
  copy_and_truncate("audit.log.1");
  write(20);
  expect_all();
  EXPECT_EQ(sink.collected().gaps, 0);
}

TEST_F(Follow, SeesATruncationBehindAWriterThatKeepsItsOffset) {
  write(5);
  start();
  expect_all();
  const auto size = fs::file_size(log);
  copy_and_truncate("audit.log.1");
  fs::resize_file(log, size);
  write(5);
  expect_all();
}

TEST_F(Follow, CatchesUpOnWhatWasRotatedWhileItWasDown) {
  fs::last_write_time(folder.append("audit-0.log", event_lines(99, 1)),
                      fs::file_time_type::clock::now() - std::chrono::hours(1));
  write(5);
  start();
  expect_all();
  follower.reset();
  write(5);
  fs::rename(log, folder / "audit-1.log");
  write(5);
  copy_and_truncate("audit-2.log");
  write(5);
  start();
  expect_all();
  EXPECT_EQ(sink.collected().gaps, 0);
}

TEST_F(Follow, RecordsAGapWhenTheRotatedFileIsGone) {
  write(5);
  start();
  expect_all();
  follower.reset();
  fs::remove(log);
  write(9);
  start();
  expect_all();
  EXPECT_EQ(sink.collected().gaps, 1);
}

TEST_F(Follow, RetriesAFailedDelivery) {
  write(5);
  start();
  expect_all();
  sink.fail_next();
  write(5);
  expect_all();
}

}  // namespace
}  // namespace kw::ingest
