// dedup, the filters that remove and grow, and the examples that use them.
#include "tools/shell.h"

namespace sketchline::test {
namespace {

class Filters : public Shell {
 protected:
  /// The figure that an example prints after this name.
  std::uint64_t figure(const std::string& example, const std::string& name) const {
    return std::stoull(output(example + " | sed -n 's/^" + name + " //p'"));
  }
};

TEST_F(Filters, DedupKeepsFirstOccurrencesInOrder) {
  output("seq 400000 | awk '{ print $1, $1 * $1 % 150001 }' > rows");
  output("sketchline dedup --fpr 1e-9 -f 2 rows --threads 3 | cmp - <(awk '!seen[$2]++' rows)");
  EXPECT_EQ(output("printf '%s\\n' 1 NA 1.0 NA 2 | sketchline dedup --fpr 1e-6 --type number"),
            "1\nNA\nNA\n2\n");
  EXPECT_COMPLAINT("sketchline dedup rows", "--fpr is required");
}

TEST_F(Filters, DedupForgetsKeysThatLeaveItsWindow) {
  EXPECT_EQ(
      output(
          "printf '%s\\n' a b a c d a a b | sketchline dedup --fpr 1e-9 --window 2 | tr -d '\\n'"),
      "abcdab");
  EXPECT_EQ(output("for i in 1 2 3; do seq 50000; done | sketchline dedup --fpr 1e-9 --window "
                   "50000 | wc -l"),
            "50000\n");
  EXPECT_EQ(output("for i in 1 2 3; do seq 56300; done | sketchline dedup --fpr 1e-9 --window "
                   "50000 | wc -l"),
            "168900\n");
}

TEST_F(Filters, EachKindIsBuiltFromALogFullOfRepeats) {
  output("for i in $(seq 20); do seq 20000; done > log");
  for (const std::string kind : {"cuckoo", "counting-bloom", "scalable-bloom"}) {
    output("cat log | sketchline build " + kind + " --fpr 0.001 -o filter");
    EXPECT_EQ(json("sketchline info filter").at("kind"), kind);
    EXPECT_EQ(output("sketchline filter filter -v log"), "");
    EXPECT_LE(std::stod(output("seq 20001 120000 | sketchline filter filter | wc -l")),
              most_plausible(100));
  }
  EXPECT_COMPLAINT("sketchline merge filter filter -o both", "cannot be merged");
  EXPECT_COMPLAINT("sketchline build cuckoo log --capacity 100 -o filter", "--capacity 20000");
  EXPECT_COMPLAINT("sketchline build window log -o filter", "only a program");
  output(
      "sketchline build cuckoo log --capacity 30000 -o a; sort log | sketchline build cuckoo "
      "--capacity 30000 -o b; cmp a b");
  EXPECT_COMPLAINT("sketchline merge a b -o both", "--capacity 40000");
}

TEST_F(Filters, IntersectAndFoldKeepTheSharedKeys) {
  output("seq 1 6000 | sketchline build bloom --capacity 100000 -o a");
  output("seq 5001 9000 | sketchline build bloom --capacity 100000 -o b");
  output("sketchline intersect a b -o both; sketchline fold both -o small");
  EXPECT_EQ(output("seq 5001 6000 | sketchline filter small -v"), "");
  EXPECT_LE(std::stod(output("seq 1 5000 | sketchline filter small | wc -l")), most_plausible(50));
  EXPECT_LT(json("sketchline info small").at("bytes").get<int>(),
            json("sketchline info both").at("bytes").get<int>() / 8);
  EXPECT_COMPLAINT("sketchline fold small --fpr 1e-12 -o small", "cannot lower it");
  output("seq 9 | sketchline build hll -o c; seq 9 | sketchline build bloom -o d");
  EXPECT_COMPLAINT("sketchline intersect c c -o both", "use compare");
  EXPECT_COMPLAINT("sketchline compare a b", "use intersect");
  EXPECT_COMPLAINT("sketchline intersect a d -o both", "--capacity");
  EXPECT_COMPLAINT("sketchline intersect a c -o both", "different kinds");
  EXPECT_COMPLAINT("sketchline fold c -o small", "cannot be folded");
}

TEST_F(Filters, RemoveTakesOutKeysThatAreThereOrNone) {
  for (const std::string kind : {"cuckoo", "counting-bloom"}) {
    output("seq 100 | sketchline build " + kind + " --fpr 1e-6 -o filter");
    output("seq 3 100 | sketchline remove filter -o filter");
    EXPECT_COMPLAINT("seq 3 | sketchline remove filter -o filter", "nothing was saved");
    EXPECT_EQ(output("seq 100 | sketchline filter filter"), "1\n2\n");
  }
  output("seq 9 | sketchline build cuckoo --capacity 99 -o a; sketchline merge a a -o twice");
  EXPECT_THAT(output("echo 5 | sketchline remove twice -o once 2>&1"),
              testing::HasSubstr("1 of these keys still read as present"));
}

TEST_F(Filters, TheExamplesDoTheirJobs) {
  EXPECT_EQ(figure("cache_guard", "found"), 50'000);
  EXPECT_LT(figure("cache_guard", "database_reads"), 51'000);
  EXPECT_EQ(figure("join_prefilter", "matches"), 20'000);
  EXPECT_LT(figure("join_prefilter", "table_probes"), 30'300);
  EXPECT_THAT(figure("rate_limit", "flood_admitted"),
              testing::AllOf(testing::Ge(800), testing::Le(1000)));
  EXPECT_EQ(figure("rate_limit", "others_refused"), 0);
  EXPECT_EQ(figure("lsm_filters .", "found"), 50'000);
  EXPECT_LE(figure("lsm_filters .", "file_reads") - 50'000, most_plausible(0.01 * 750'000));
}

TEST_F(Filters, TheFlowMonitorFindsTheHeavyFlowsWithoutAllocating) {
  output("flow_monitor > report");
  EXPECT_EQ(figure("cat report", "heavy_flows"), 3);
  EXPECT_EQ(figure("cat report", "bytes_from_1"), 33'333 * 1500);
  EXPECT_NEAR(static_cast<double>(figure("cat report", "sources")), 200'000, 0.03 * 200'000);
  EXPECT_EQ(figure("cat report", "allocations_while_watching"), 0);
}

using OtherFormats = Shell;

TEST_F(OtherFormats, AreBuiltExportedImportedAndAsked) {
  const std::string build =
      "sketchline build bloom --compatible parquet-bloom --value-type int32 --fpr 1e-4 ";
  output("seq 5000 > keys; " + build + "keys -o filed; cat keys | " + build +
         "-o piped; cmp filed piped");
  output(
      "sketchline export parquet-bloom filed -o bits; sketchline import parquet-bloom bits -o "
      "unstated");
  output("sketchline import parquet-bloom - --value-type int32 -o stated < bits");
  EXPECT_EQ(output("printf '7\\n07\\n-7\\n' | sketchline query stated"), "1\t7\n1\t07\n0\t-7\n");
  EXPECT_NEAR(json("sketchline info unstated").at("estimate"), 5000, 100);
  EXPECT_COMPLAINT("sketchline query unstated keys", "without a value type");
  EXPECT_COMPLAINT("sketchline export redis-hll stated -o bits",
                   "build hll --compatible redis-hll");
  EXPECT_COMPLAINT("sketchline import redis-hll bits -o stated", "HYLL");
  EXPECT_COMPLAINT("sketchline import redis-hll . -o stated", "directory");
  EXPECT_COMPLAINT("sketchline build bloom --compatible redis-hll -o stated", "a format for hll");
  EXPECT_COMPLAINT("sketchline build hll --compatible postgres-hll -o stated",
                   "needs the value type");
}

}  // namespace
}  // namespace sketchline::test
