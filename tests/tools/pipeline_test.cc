// Each way that the command line's threads share their work. `tools/test tsan` runs these.
#include "tools/shell.h"

namespace sketchline::test {
namespace {

class Pipeline : public Shell, public testing::WithParamInterface<const char*> {};

TEST_P(Pipeline, GivesTheResultOfOneThread) {
  output(
      R"(seq 100000 | awk 'BEGIN { print "id,tag,n" } { printf "%d,\"t,%d\",%d\n", $1, $1 % 7, $1 % 90 }' > t.csv
            awk -F, 'NR > 1 { printf "{\"id\":%s,\"n\":%s}\n", $1, $4 }' t.csv > t.jsonl
            gzip -k t.csv; seq 50 | sketchline build bloom -o some)");
  const std::string command = "sketchline " + std::string(GetParam());
  const std::string serial = output(command + " --threads 1");
  EXPECT_FALSE(serial.empty());
  EXPECT_TRUE(output(command + " --threads 3") == serial);
}

INSTANTIATE_TEST_SUITE_P(
    All, Pipeline,
    testing::Values("distinct -f id t.csv t.csv.gz t.jsonl", "top -f tag --weight n t.csv",
                    "quantiles -f n --by tag --comment '#' t.csv", "distinct -f n --by id t.csv",
                    "top -f n t.jsonl -o saved", "profile -f tag,n t.csv", "sample -n 9 t.csv",
                    "dedup --fpr 1e-9 -f n t.csv.gz", "filter some -f n --format csv <(cat t.csv)",
                    "build hll -f id t.csv -o /dev/stdout"));

}  // namespace
}  // namespace sketchline::test
