// Where commands read sketches from, and what they may write over.
#include <sys/socket.h>

#include "tools/shell.h"

namespace sketchline::test {
namespace {

using SavedFiles = Shell;

TEST_F(SavedFiles, NeverReplaceAnotherSortOfFile) {
  output(
      "seq 5 > day1.log; seq 9 > day2.log; sketchline build hll --compatible redis-hll -o theirs");
  for (const std::string command :
       {"distinct -o day*.log", "build hll -o day*.log", "audit hll --report day*.log",
        "merge theirs -o day1.log", "export redis-hll theirs -o day1.log"})
    EXPECT_COMPLAINT("sketchline " + command, "it holds something other than");
  EXPECT_COMPLAINT("chmod a-w theirs; sketchline distinct day1.log -o theirs", "write-protected");
  output("seq 5 | cmp - day1.log");
}

TEST_F(SavedFiles, StayAsTheyWereIfPrintingFailsButNotIfTheReaderLeaves) {
  output("seq 100000 > keys; sketchline build hll -o old; cp old before");
  EXPECT_COMPLAINT("sketchline distinct keys -o old > /dev/full", "No space");
  EXPECT_COMPLAINT("sketchline audit hll keys --seeds 1 --report page > /dev/full", "No space");
  output("cmp old before; [[ ! -e page ]]");
  run("sketchline distinct keys --by 1 -o old | head -1");
  EXPECT_EQ(json("sketchline info old").at("group_count"), 100'000);
}

TEST_F(SavedFiles, ThatAreOpenStreamsAreAppendedTo) {
  output("echo a | sketchline build hll --compatible redis-hll -o s; echo first > rows");
  const std::string row = output("sketchline export redis-hll s --hex -o /dev/stdout | cat");
  output("sketchline export redis-hll s --hex -o /dev/stdout >> rows");
  EXPECT_THAT(row, testing::StartsWith("\\x"));
  EXPECT_EQ(read_file(folder / "rows"), "first\n" + row);
}

TEST_F(SavedFiles, AreReadFromPipesArchivesAndTheTextOfSql) {
  output(R"(seq 7 > keys; sketchline build bloom keys -o s; gzip -k s
            (printf ' sketch \n------\n \\x'; od -An -v -tx1 s | tr -d ' \n'; printf '\n(1 row)\n') > text)");
  const std::string shown = output("sketchline info s");
  for (const char* command :
       {"cat s | sketchline info -", "sketchline info <(cat s)", "sketchline info s.gz",
        "sketchline info text", "cat text | sketchline merge - s -o both; sketchline info both"})
    EXPECT_EQ(output(command), shown) << command;
  output("cat s | sketchline filter - keys | cmp - keys");
  EXPECT_COMPLAINT("sketchline query - < s", "cannot give both");
}

TEST_F(SavedFiles, AreImportedFromASocket) {
  RedisHll theirs;
  theirs.add("alice");
  const Bytes bytes = export_sketch("redis-hll", theirs);
  std::array<int, 2> ends{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  ASSERT_EQ(write(ends[1], bytes.data(), bytes.size()), bytes.size());
  close(ends[1]);
  output("sketchline import redis-hll - -o s <&" + std::to_string(ends[0]));
  close(ends[0]);
  EXPECT_EQ(json("sketchline info s").at("estimate"), 1);
}

}  // namespace
}  // namespace sketchline::test
