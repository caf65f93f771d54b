#include <gmock/gmock.h>

#include <filesystem>
#include <random>
#include <set>

#include "core/json.hpp"
#include "store/compression.hpp"
#include "store/varint.hpp"
#include "store/writer.hpp"

namespace kw::store {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Native events, and ones that hold the packer's landmarks in the wrong places.
std::string random_event(std::mt19937& random) {
  const auto pick = [&](std::initializer_list<const char*> choices) {
    return choices.begin()[random() % choices.size()];
  };
  const Time time = 1'800'000'000 * one_second + static_cast<Time>(random() % 50);
  const std::string text = fmt::format(
      R"({{"auditID":"{}{:04x}","verb":"{}","user":{{"username":"u{}"}},"objectRef":{{"name":"n{}"}},)"
      R"("responseStatus":{{"code":200}},{}"requestReceivedTimestamp":"{}","stageTimestamp":"{}"{}}})",
      pick({"90d26b77-af08-4a99-8f27-bdff5734", "90D26B77-AF08-4A99-8F27-BDFF5734", "x"}), random() % 20,
      pick({"get", "patch"}), random() % 3, random() % 3,
      pick({"", R"("requestObject":{"aRef":{"ReceivedTimestamp":"2027-01-02T14:30:36.731746Z"}},)"}),
      pick({"2027-01-02T14:30:36.731746Z", "2027-01-02T14:30:60.000000Z", "2027-01-02t14:30:36.731746Z",
            "2027-01-02T14:30:36Z"}),
      format_time(time), pick({"", R"(,"annotations":{"ReceivedTimestamp":"0000-01-01T00:00:00.000000Z"})"}));
  return random() % 4 == 0 ? to_json(parse_json(text)) : text;
}

EventBatch batch_of(const std::vector<std::string>& texts, std::string_view cluster = "default") {
  EventParser parser;
  EventBatch batch;
  for (const std::string& text : texts) parser.add_stored(batch.copy(text), cluster, batch);
  return batch;
}

std::vector<std::string> random_events(std::mt19937& random, size_t count) {
  std::vector<std::string> texts(count);
  for (std::string& text : texts) text = random_event(random);
  return texts;
}

TEST(Block, GivesBackEveryByte) {
  std::mt19937 random(1);
  std::vector<std::string> texts = random_events(random, 2000);
  texts[7].insert(1, fmt::format(R"("long":"{}",)", std::string(10'000, 'x')));
  for (const size_t i : {500, 501, 1500}) texts[i].insert(1, fmt::format(R"("a":"{}",)", std::string(600'000, 'y')));
  const PackedBlock packed = pack_block(batch_of(texts, "east").events);
  Block block(1, packed.directory, packed.data);
  ASSERT_EQ(block.size(), texts.size());
  for (size_t i = 0; i < texts.size(); ++i) ASSERT_EQ(block.text(i), texts[i]);
  EXPECT_EQ(block.cluster(1999), "east");
  EXPECT_TRUE(may_contain(packed.filter, term(Facet::name, "n2")));
  EXPECT_FALSE(may_contain(packed.filter, term(Facet::name, "n3")));
}

TEST(Block, RefusesEveryCutAndSurvivesEveryFlippedByte) {
  std::mt19937 random(2);
  const PackedBlock packed = pack_block(batch_of(random_events(random, 10)).events);
  const auto read_all = [&](const std::string& data) {
    Block block(1, packed.directory, data);
    for (size_t i = 0; i < block.size(); ++i) block.text(i);
  };
  for (size_t at = 0; at < packed.data.size(); ++at) {
    EXPECT_THROW(read_all(packed.data.substr(0, at)), DamagedBlock) << at;
    PackedBlock flipped = packed;
    flipped.data[at] ^= 0x55;
    EXPECT_NE(block_digest(flipped), packed.digest);
    try {
      read_all(flipped.data);
    } catch (const DamagedBlock&) {
      continue;  // the other good outcome
    }
  }
}

class Database : public testing::Test {
 protected:
  Database() { std::filesystem::create_directories(folder); }
  ~Database() override { std::filesystem::remove_all(folder); }

  const std::filesystem::path folder = testing::TempDir() + "kubewitness-" + to_hex(random_bytes(8));
  const std::string path = folder / "test.db";
};

// The model is a set of contents. Appends of every size go through the tail, sealing, rollbacks and reopening.
TEST_F(Database, KeepsEachDistinctEventOnce) {
  std::mt19937 random(3);
  const WriteLock lock(path);
  auto writer = std::make_unique<Writer>(path, lock);
  std::set<std::string> model;
  std::vector<std::string> stored;
  for (int round = 0; round < 40; ++round) {
    const bool rolled_back = random() % 5 == 0;
    const EventBatch batch = batch_of(random_events(random, round % 13 == 5 ? 1500 : 1 + random() % 30));
    writer->begin();
    const std::vector<bool> held = writer->archive_writer().find_duplicates(batch.events);
    std::vector<Event> fresh;
    for (size_t i = 0; i < held.size(); ++i) {
      if (!held[i]) fresh.push_back(batch.events[i]);
      if (rolled_back) continue;
      ASSERT_EQ(held[i], !model.insert(to_json(parse_json(batch.events[i].text))).second) << round;
      if (!held[i]) stored.emplace_back(batch.events[i].text);
    }
    if (!fresh.empty()) writer->archive_writer().append(pack_block(fresh));
    if (!rolled_back) writer->commit();
    if (rolled_back || random() % 5 == 0) {
      writer.reset();
      writer = std::make_unique<Writer>(path, lock);
    }
  }
  Reader reader(path);
  for (size_t i = 0; i < stored.size(); ++i) ASSERT_EQ(reader.event_text(row_id(static_cast<Seq>(i) + 1)), stored[i]);
  EXPECT_THROW(reader.event_text(row_id(std::ssize(stored) + 1)), Error);
}

TEST_F(Database, TellsClustersApart) {
  std::mt19937 random(4);
  const WriteLock lock(path);
  Writer writer(path, lock);
  const std::vector<std::string> texts = {random_event(random)};
  writer.archive_writer().append(pack_block(batch_of(texts, "east").events));
  EXPECT_THAT(writer.archive_writer().find_duplicates(batch_of(texts, "east").events), ElementsAre(true));
  EXPECT_THAT(writer.archive_writer().find_duplicates(batch_of(texts, "west").events), ElementsAre(false));
}

TEST_F(Database, HasOneWriterAndOneOwner) {
  const WriteLock lock(path);
  EXPECT_THROW(WriteLock{path}, DatabaseInUse);
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(path).permissions(), perms::owner_read | perms::owner_write);
}

TEST_F(Database, RefusesAnotherProgramsFile) {
  const WriteLock lock(path);
  Connection(path, Connection::Mode::write).run("CREATE TABLE notes (text)");
  EXPECT_THAT([&] { Writer(path, lock); }, ThrowsMessage<Error>(HasSubstr("not a kubewitness database")));
}

TEST(Compression, RefusesADamagedFrameThatHoldsNothing) {
  const std::string frame(compress(""));
  EXPECT_EQ(decompress(frame), "");
  EXPECT_THROW(decompress(frame.substr(0, frame.size() - 1)), DamagedBlock);
}

}  // namespace
}  // namespace kw::store
