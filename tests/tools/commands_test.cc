// What each command does.
#include <map>

#include "tools/shell.h"

namespace sketchline::test {
namespace {

using Commands = Shell;
using testing::HasSubstr;

TEST_F(Commands, VersionNamesTheBackend) {
  EXPECT_THAT(output("sketchline --version"),
              HasSubstr("back end: " + std::string(Backend().name())));
}

TEST_F(Commands, DistinctPrintsTheEstimateAndItsBounds) {
  EXPECT_EQ(output("printf 'a\\nb\\na\\n' | sketchline distinct"), "2\t2\t2\n");
  EXPECT_EQ(output("sketchline distinct"), "0\t0\t0\n");
  expect_count("seq 200000 | sketchline distinct --precision 16", 200'000);
}

TEST_F(Commands, QueryAndFilterKeepTheOrderOfALongInput) {
  output(
      "seq 2 2 300000 | sketchline build bloom --fpr 1e-9 -o even; seq -f 'id %.0f' 300000 > all");
  output("sketchline filter even all -f 2 --threads 4 | cmp - <(seq -f 'id %.0f' 2 2 300000)");
  output("sketchline filter even all -v -f 2 | cmp - <(seq -f 'id %.0f' 1 2 300000)");
  EXPECT_EQ(output("seq 3 | sketchline query even"), "0\t1\n1\t2\n0\t3\n");
  EXPECT_EQ(output("printf ' x 2 y\\r\\n' | sketchline filter even -f 2"), " x 2 y\r\n");
}

TEST_F(Commands, QueriesAreReadAsTheStoredKind) {
  output("printf '42\\n42\\n' | sketchline build count-min --type number -o numbers");
  EXPECT_EQ(output("echo 42.0 | sketchline query numbers"), "2\t42.0\n");
  EXPECT_COMPLAINT("echo 42 | sketchline query numbers --type text", "holds only numbers");
  EXPECT_COMPLAINT(
      "echo 42 | sketchline build count-min -o text; sketchline merge numbers text -o both",
      "different keys");

  filled<BloomFilter>({.capacity = 9}, std::vector<Key>{1, "a"}).save(folder / "mixed");
  EXPECT_COMPLAINT("echo 1 | sketchline query mixed", "--type");
  EXPECT_EQ(output("echo 1 | sketchline query mixed --type number"), "1\t1\n");
}

TEST_F(Commands, BuildSizesAFilterForItsInput) {
  output("(seq 100000; seq 100000) | sketchline build bloom --fpr 0.001 -o filter");
  const auto info = json("sketchline info filter");
  EXPECT_EQ(info.at("kind"), "bloom");
  EXPECT_NEAR(info.at("capacity").get<double>(), 101'000, 1000);
  EXPECT_LE(info.at("current_fpr").get<double>(), 0.001);
  EXPECT_LT(info.at("bytes").get<double>(), 210'000);
  EXPECT_EQ(output("seq 100000 | sketchline filter filter -v"), "");
  EXPECT_COMPLAINT("seq 2000000 | TMPDIR=absent sketchline build bloom -o filter", "TMPDIR");
}

TEST_F(Commands, AnOverfullFilterIsRefusedWithACapacityThatWorks) {
  output("seq 50000 > a; seq 50001 100000 > b; sketchline build hll -o out; cp out old");
  EXPECT_COMPLAINT("sketchline build bloom a --capacity 100 -o out", "--capacity 51000");
  output("for part in a b; do sketchline build bloom $part --capacity 50000 -o $part.bloom; done");
  EXPECT_COMPLAINT("sketchline merge a.bloom b.bloom -o out", "--capacity 110000");
  output("seq 10 | sketchline build bloom -o small");
  EXPECT_COMPLAINT("sketchline merge a.bloom small -o out", "--capacity 51000");
  output("cmp out old");

  output("sketchline merge a.bloom a.bloom -o out; cmp out a.bloom");
  output(
      "for part in a b; do sketchline build bloom $part --capacity 110000 -o $part.bloom; done\n"
      "sketchline merge a.bloom b.bloom -o a.bloom; sketchline build bloom a b --capacity 1.1e5 -o "
      "all; cmp a.bloom all");
}

TEST_F(Commands, MergedCountersCountTheUnion) {
  output(
      "seq 60000 | sketchline build hll -o a; seq 40001 100000 | sketchline build hll --precision "
      "13 -o b");
  expect_count("sketchline merge a b -o c; sketchline info c", 100'000);
}

TEST_F(Commands, BadRequestsNameTheCauseAndChangeNothing) {
  output("echo key > keys; sketchline build hll keys -o out; cp out before; head -c 70 out > cut");
  const std::map<std::string, std::string> complaints{
      {"build blom keys -o out", "the kinds are bloom, count-min, hll"},
      {"build bloom keys --fpr 2 -o out", "fpr must be above 0 and below 1, not 2"},
      {"build bloom keys --capacity=-5 -o out", "--capacity needs a whole number"},
      {"build bloom keys --bits 512 -o out", "bits and probes"},
      {"build hll keys --fpr 0.1 -o out", "hll has no parameter 'fpr'"},
      {"build hll keys absent -o out", "cannot read absent"},
      {"build hll keys -o keys", "both an input and the output"},
      {"build hll keys -o absent/out", "No such file"},
      {"build hll keys", "--output is required"},
      {"distinct -f 0", "count from 1"},
      {"distinct -f 1 -d ab", "one byte"},
      {"distinct --threads 0", "1 to 1024"},
      {"distinct --backend abacus", "no back end 'abacus'"},
      {"distinct keys > /dev/full", "No space left"},
      {"merge out cut -o out", "'cut': the sketch is damaged"},
      {"query out keys", "cannot be asked about a key"},
      {"filter out keys", "not a filter"},
      {"info keys", "not a sketch"},
      {"info $'\\e[2J'", "\\x1b[2J"},
  };
  for (const auto& [command, words] : complaints) EXPECT_COMPLAINT("sketchline " + command, words);
  EXPECT_EQ(output("cmp out before; cat keys"), "key\n");
}

TEST_F(Commands, KeepTheirPromisesOnARealLog) {
  SKIP_WITHOUT_STREAMS();
  std::filesystem::create_symlink(stream_path("apache-access.log"), folder / "log");
  expect_count("sketchline distinct -f 1 log", 1753);
  expect_count("sketchline distinct -f 7 log", 1368);
  expect_count("sketchline distinct -f 7 --precision 10 --seed 1 log", 1368);

  output("sketchline build bloom -f 1 log -o seen; sketchline filter seen -f 1 log | cmp - log");
  EXPECT_LE(std::stod(output("seq -f '11.0.0.%.0f' 100000 | sketchline filter seen | wc -l")),
            most_plausible(1000));

  std::istringstream rows(
      output("sketchline build count-min -f 7 log --epsilon 0.002 -o hits\n"
             "awk '{ n[$7]++ } END { for (k in n) print k, n[k] }' log > truth\n"
             "sketchline query hits -f 1 truth | cut -f 1 | paste - <(cut -d ' ' -f 2 truth)"));
  std::size_t keys = 0;
  std::size_t misses = 0;
  for (std::uint64_t estimate = 0, truth = 0; rows >> estimate >> truth; ++keys) {
    EXPECT_GE(estimate, truth);
    misses += estimate > truth + 20 ? 1 : 0;
  }
  EXPECT_EQ(keys, 1368);
  EXPECT_LE(misses, 13);

  EXPECT_EQ(output("log_summary log . nobody"),
            "10000 requests from about 1753 clients\nnobody made no request\n");
  output("sketchline build hll -f 1 log -o clients; cmp clients clients.hll");
}

class Pages : public Shell, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(Docs, Pages, testing::Values("/command-line.md", "/auditing.md"));

TEST_P(Pages, ShowWhatTheirCommandsPrint) {
  std::istringstream page(read_file(std::string(SKETCHLINE_DOCS) + GetParam()));
  std::vector<std::pair<std::string, std::string>> steps;
  bool in_session = false;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("```")) {
      in_session = line == "```console";
    } else if (in_session && line.starts_with("$ ")) {
      steps.emplace_back(line.substr(2), "");
    } else if (in_session) {
      steps.back().second += line + "\n";
    }
  }
  EXPECT_GT(steps.size(), 4);
  for (const auto& [command, shown] : steps) {
    const Result result = run(command);
    EXPECT_EQ(result.out + result.err, shown) << command;
  }
}

TEST_F(Commands, TheExampleFillsThreeSketchesInOnePass) {
  output("for i in 1 2 3; do seq -f 'c%.0f GET /' 100000; done > log");
  EXPECT_THAT(output("log_summary log . c7 c0"),
              testing::MatchesRegex("300000 requests from about [0-9]+ clients\nc7 made 0 to [3-9] "
                                    "requests\nc0 made no request\n"));
  expect_count("sketchline info clients.hll", 100'000);
}

}  // namespace
}  // namespace sketchline::test
