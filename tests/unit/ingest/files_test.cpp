#include "ingest/files.hpp"

#include <gmock/gmock.h>

#include "core/error.hpp"
#include "ingest/baseline.hpp"
#include "tests/unit/ingest/samples.hpp"

namespace kw::ingest {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST(Files, DeliversInInputOrderAndNamesTheLineOfABadRecord) {
  const Folder folder;
  const std::string path = folder.append("audit.log", event_lines(0, 60'000) + "oops\n" + event_lines(60'000, 10));
  CollectingSink sink;
  Progress last;
  const Summary summary = read_files({path}, {}, sink, [&](const Progress& progress) { last = progress; });
  EXPECT_TRUE(sink.collected().ids == numbers(60'010));
  EXPECT_GE(sink.collected().deliveries, 3);
  EXPECT_EQ(summary.stored, 60'010);
  EXPECT_EQ(summary.first_quarantined, path + ", line 60001: it is not a JSON object");
  EXPECT_THAT(summary.failures, IsEmpty());
  EXPECT_EQ(last.bytes_read, summary.bytes);
  EXPECT_EQ(last.bytes_total, summary.bytes);
}

TEST(Files, GathersSmallFilesAndSkipsOthersInAFolder) {
  const Folder folder;
  for (int id = 0; id < 200; ++id) folder.append(std::to_string(id), event_line(std::to_string(id)));
  folder.append("notes", "some\nwords\n");
  folder.append("blob", "\1\2\3\4{\"");
  folder.append("more.zip", "PK\x03\x04...");
  CollectingSink sink;
  const Summary summary = read_files({folder / ""}, {}, sink);
  EXPECT_EQ(summary.stored, 200);
  EXPECT_EQ(sink.collected().deliveries, 1);
  EXPECT_EQ(describe(summary.skipped), "2 text lines, 1 binary file, 1 zip archive (unpack it first)");
  EXPECT_EQ(summary.quarantined, 0);
  EXPECT_THAT(summary.failures, IsEmpty());
}

TEST(Files, AMissingFileFailsBeforeAnythingIsStored) {
  const Folder folder;
  CollectingSink sink;
  EXPECT_THROW(read_files({folder.append("a", event_lines(0, 1)), folder / "absent"}, {}, sink), Error);
  EXPECT_EQ(sink.collected().deliveries, 0);
}

TEST(Files, NamesWhatAFileWithoutEventsHolds) {
  const Folder folder;
  CollectingSink sink;
  const std::string pod = folder.append("pod", "apiVersion: v1\nkind: Pod\nmetadata:\n  name: p\n");
  EXPECT_THAT(read_files({folder.append("empty", ""), pod}, {}, sink).failures,
              ElementsAre(EndsWith("it is empty"), EndsWith("only 1 Kubernetes object (see --baseline)")));
}

TEST(Files, StopsWhenTheSinkFails) {
  const Folder folder;
  CollectingSink sink;
  sink.fail_next();
  EXPECT_THROW(read_files({folder.append("a", event_lines(0, 60'000))}, {}, sink), Error);
  EXPECT_THAT(sink.collected().ids, IsEmpty());
}

TEST(Baseline, MakesRedactedEventsOfObjects) {
  const Folder folder;
  const std::string path = folder.append("state.yaml", R"(apiVersion: v1
items:
- {apiVersion: v1, kind: Secret, metadata: {name: db, namespace: x}, data: {k: Y2FuYXJ5}}
- {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: p, namespace: x}}
- {apiVersion: a.example/v1, kind: Goose, metadata: {name: g}}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: geese.a.example}
  spec: {group: a.example, names: {kind: Goose, plural: geese}}
kind: List
)");
  CollectingSink sink, again;
  EXPECT_EQ(read_baseline({path}, one_day, {}, sink).stored, 4);
  const Collected all = sink.collected();
  EXPECT_THAT(all.texts[0], Not(HasSubstr("Y2FuYXJ5")));
  EXPECT_EQ(all.event(0)["requestURI"], Value("/api/v1/namespaces/x/secrets/db"));
  EXPECT_EQ(all.event(1)["objectRef"]["resource"], Value("networkpolicies"));
  EXPECT_EQ(all.event(2)["objectRef"],
            parse_json(R"({"apiGroup":"a.example","apiVersion":"v1","resource":"geese","name":"g"})"));
  EXPECT_EQ(all.event(2)["stageTimestamp"], Value("1970-01-02T00:00:00.000000Z"));
  read_baseline({path}, one_day, {}, again);
  EXPECT_EQ(again.collected().texts, all.texts);
  EXPECT_THROW(read_baseline({folder.append("log", event_lines(0, 1))}, 0, {}, sink), Error);
}

}  // namespace
}  // namespace kw::ingest
