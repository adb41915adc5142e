// `plan`, `audit` and the health in `info`.
#include "tools/shell.h"

namespace sketchline::test {
namespace {

using Planning = Shell;

TEST_F(Planning, GivesOptionsThatBuildWhatItSays) {
  for (const std::string asked :
       {"bloom --capacity 1e5 --bytes 0.2MB", "count-min --error 0.1% --queries 50",
        "count-min --bytes 64KB", "cuckoo --bytes 1M"}) {
    const auto planned = json("sketchline plan " + asked);
    output("sketchline build " + planned.at("kind").get<std::string>() + " " +
           planned.at("options").get<std::string>() + " -o built");
    EXPECT_EQ(json("sketchline info built").at("bytes"), planned.at("bytes")) << asked;
  }
  EXPECT_GE(json("sketchline plan bloom --bits 2 --probes 2 --capacity 1").at("fpr"), 0.625);
  EXPECT_COMPLAINT("sketchline plan hll --bytes 2Kilos", "such as 4096 or 64KB");
}

TEST_F(Planning, InfoShowsHealth) {
  output("seq 1000 | sketchline build bloom --capacity 2000 -o half");
  const auto info = json("sketchline info half");
  EXPECT_NEAR(info.at("fill"), 0.3, 0.03);
  EXPECT_EQ(info.at("over_capacity"), false);
  filled<BloomFilter>({.capacity = 100}, distinct_keys(200)).save(folder / "over");
  EXPECT_EQ(json("sketchline info over").at("over_capacity"), true);
  output("seq 1000 | sketchline build count-min --epsilon 0.0105 -o counts");
  EXPECT_EQ(json("sketchline info counts").at("error_bound"), 10);
}

using Auditing = Shell;

TEST_F(Auditing, ExitsWithThreeIfTheSketchWillNotDo) {
  output("seq 20000 > keys");
  EXPECT_EQ(run("sketchline audit bloom keys").status, 0);
  EXPECT_EQ(run("sketchline audit bloom keys --capacity 10000").status, 3);
  EXPECT_EQ(run("sketchline audit count-min keys --max-error 5").status, 0);
  EXPECT_EQ(run("sketchline audit count-min keys --max-error 5 --bytes 4KB --json").status, 3);
  EXPECT_EQ(output("cat keys | sketchline audit top-k --threads 1"),
            output("sketchline audit top-k keys"));
  EXPECT_COMPLAINT("sketchline audit hll", "no keys");
  EXPECT_COMPLAINT("sketchline audit hll keys --report keys", "both an input and the output");
}

TEST_F(Auditing, KeepsNamesAsTextAndAnOldReportOnFailure) {
  output(R"(printf '<img/src=x> \033[2J\377\na a\n' > rows)");
  const std::string command = "sketchline audit count-min rows --width 1 -f 1 --by 2 --report page";
  EXPECT_THAT(output(command), testing::HasSubstr("\\x1b[2J"));
  EXPECT_EQ(json(command).at("group_count"), 2);
  const std::string page = read_file(folder / "page");
  EXPECT_THAT(page, testing::HasSubstr("&#60;img/src=x&#62;"));
  EXPECT_THAT(page, testing::Not(testing::ContainsRegex("<img|\033")));
  EXPECT_COMPLAINT(command + " absent", "absent");
  EXPECT_EQ(read_file(folder / "page"), page);
}

}  // namespace
}  // namespace sketchline::test
