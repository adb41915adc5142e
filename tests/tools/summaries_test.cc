// The commands top, quantiles and sample, and their saved kinds.
#include <map>

#include "tools/shell.h"

namespace sketchline::test {
namespace {

class Summaries : public Shell {
 protected:
  void expect_exact_top(const nlohmann::json& top) const {
    std::istringstream truth(
        output("awk '{ print $7 }' log | LC_ALL=C sort | uniq -c | LC_ALL=C sort -k1,1nr -k2"));
    ASSERT_EQ(top.at("items").size(), 10);
    for (const auto& item : top.at("items")) {
      std::uint64_t count = 0;
      std::string path;
      truth >> count >> path;
      EXPECT_EQ(item.at("key"), path);
      EXPECT_LE(item.at("lower"), count);
      EXPECT_GE(item.at("upper"), count);
    }
  }

  void expect_true_quantiles(const nlohmann::json& result) const {
    std::istringstream sizes(output("awk '$10 != \"-\" { print $10 }' log"));
    const std::vector<double> values{std::istream_iterator<double>(sizes), {}};
    EXPECT_EQ(result.at("count"), values.size());
    ASSERT_EQ(result.at("quantiles").size(), 3);
    for (const auto& item : result.at("quantiles")) {
      const double truth = bench::quantile(values, item.at("q").get<double>());
      EXPECT_NEAR(item.at("value").get<double>(), truth, 0.01 * truth);
    }
  }
};

TEST_F(Summaries, AgreeWithExactAnswersOnARealLogWholeAndInTenParts) {
  SKIP_WITHOUT_STREAMS();
  std::filesystem::create_symlink(stream_path("apache-access.log"), folder / "log");
  expect_exact_top(json("sketchline top -f 7 log"));
  expect_exact_top(json("sketchline top -f 7 log --capacity 100"));
  expect_true_quantiles(json("sketchline quantiles -f 10 log"));

  const auto merged = [&](const std::string& build) {
    return "split -n l/10 log; for part in x??; do sketchline build " + build +
           " $part -o $part.s; done; sketchline merge x??.s -o all; sketchline info all";
  };
  expect_exact_top(json(merged("top-k -f 7 --capacity 100")));
  expect_exact_top(json(merged("count-min -f 7 --top 50")));
  expect_true_quantiles(json(merged("ddsketch -f 10")));
  expect_count(merged("exaloglog -f 1"), 1753);
  EXPECT_EQ(json(merged("t-digest -f 10")).at("max"), 69'192'717);
  EXPECT_EQ(json(merged("reservoir --capacity 25")).at("sample").size(), 25);
}

TEST_F(Summaries, TopPrintsBoundsAndSaysWhenTheyDoNotDecide) {
  write_file(folder / "keys", "b\na\nb\n\xFF\nb\na\nc\n");
  EXPECT_EQ(run("sketchline top keys -n 2").out, "3\t3\t3\tb\n2\t2\t2\ta\n");
  EXPECT_EQ(run("sketchline top keys -n 2").err, "");
  EXPECT_EQ(output("sketchline top keys --share 0.3"), "3\t3\t3\tb\n");
  EXPECT_EQ(json("sketchline top keys").at("items").size(), 4);
  EXPECT_THAT(run("seq 100000 | sketchline top").err, testing::HasSubstr("do not separate"));
  EXPECT_EQ(json("seq 100000 | sketchline top").at("separated"), false);
  EXPECT_EQ(json("seq 30000 | sketchline top -n 30000").at("separated"), true);
}

TEST_F(Summaries, QuantilesSkipAndCountMissingValuesButNoOtherText) {
  write_file(folder / "values", "a,-5\nb,\nc,-\nd,NA\ne,null\nf,NaN\ng,0\nh,1e3\n");
  const auto result = json("sketchline quantiles -d , -f 2 values -q 0,0.5,1");
  EXPECT_EQ(result.at("missing"), 5);
  EXPECT_EQ(output("sketchline quantiles -d , -f 2 values -q 0,0.5,1"),
            "0\t-5\t-5\t-5\n0.5\t0\t0\t0\n1\t1000\t1000\t1000\n");
  EXPECT_COMPLAINT("echo 'i,12ms' >> values; sketchline quantiles -d , -f 2 values",
                   "values:9: '12ms' is not a number");
  EXPECT_EQ(output("echo 1700000000.25 | sketchline quantiles -q 1"),
            "1\t1700000000.25\t1700000000.25\t1700000000.25\n");
  EXPECT_EQ(json("echo 100000000000000000000 | sketchline quantiles").at("max"), 1e20);
  EXPECT_COMPLAINT("sketchline quantiles -q 99", "such as 0.99");
  EXPECT_COMPLAINT("sketchline quantiles", "no numbers");
  EXPECT_COMPLAINT("echo 1 | sketchline build t-digest --type text -o s", "need numbers");
}

TEST_F(Summaries, ProfileCoversEveryField) {
  write_file(folder / "t.csv",
             "id,country,price\n1,NA,5\n2,NA,NA\n3,,7\n4,FR,free\n5,FR,9\n6,NA,\n");
  const auto profile = json("sketchline profile t.csv -q 1");
  EXPECT_EQ(profile.at("records"), 6);
  ASSERT_EQ(profile.at("fields").size(), 3);
  const auto& country = profile.at("fields")[1];
  EXPECT_EQ(country.at("missing"), 1);
  EXPECT_EQ(country.at("distinct").at("estimate"), 2);
  EXPECT_EQ(country.at("top").at("items")[0].at("key"), "NA");
  EXPECT_FALSE(country.contains("numbers"));
  const auto& price = profile.at("fields")[2];
  EXPECT_EQ(price.at("missing"), 2);
  EXPECT_EQ(price.at("non_numbers"), 1);
  EXPECT_EQ(price.at("numbers").at("quantiles")[0].at("value"), 9);
  EXPECT_THAT(run("printf 'a;b\\nx;1\\ny;2,5\\n' | sketchline profile --format csv").err,
              testing::HasSubstr("b is taken as text, but would be numbers with --decimal-comma"));
}

TEST_F(Summaries, ProfileFindsFieldsThatComeLate) {
  output(
      R"(seq -f '{"a":%.0f,"o":{"b":null}}' 100000 > e.jsonl; echo '{"z":[1, 2],"o":{"b":"x"}}' >> e.jsonl)");
  EXPECT_EQ(output("sketchline profile e.jsonl --threads 3 | grep missing"),
            "a\tmissing\t1\no.b\tmissing\t100000\nz\tmissing\t100000\n");
  EXPECT_EQ(output("printf 'a\\nb c\\n' | sketchline profile | grep missing"),
            "1\tmissing\t0\n2\tmissing\t1\n");
  EXPECT_COMPLAINT(R"(seq -f '{"k%.0f":1}' 20000 | sketchline profile --format jsonl)",
                   "at most 16384");
}

TEST_F(Summaries, SampleKeepsInputOrderAndDependsOnlyOnTheSeed) {
  output("seq 300000 > all; sketchline sample -n 50 all --threads 1 > a; sort -c -n -u a");
  output("cat all | sketchline sample -n 50 --threads 3 | cmp - a");
  EXPECT_EQ(output("wc -l < a"), "50\n");
  EXPECT_NE(output("sketchline sample -n 50 all --seed 1"), read_file(folder / "a"));
  EXPECT_EQ(output("seq 3 | sketchline sample -n 50"), "1\n2\n3\n");
  EXPECT_COMPLAINT("sketchline sample", "-n is required");
}

TEST_F(Summaries, SavedSketchesGiveOverlapsRanksSharesAndBounds) {
  output("seq 1 600 | sketchline build hll -o a; seq 501 900 | sketchline build hll -o b");
  const auto both = json("sketchline compare a b");
  EXPECT_NEAR(both.at("union").at("estimate").get<double>(), 900, 1);
  EXPECT_NEAR(both.at("intersection").at("estimate").get<double>(), 100, 1);
  output("printf '%s\\n' 1 1 1 50 > few; sketchline build top-k few -o top");
  EXPECT_EQ(output("echo 1 | sketchline query top --bounds"), "3\t3\t3\t1\n");
  EXPECT_EQ(json("sketchline info top --share 0.5").at("items").size(), 1);
  EXPECT_EQ(json("sketchline quantiles few --rank 10").at("ranks").at(0).at("rank"), 0.75);
  EXPECT_COMPLAINT("sketchline info a --rank 1", "has no quantiles");
}

}  // namespace
}  // namespace sketchline::test
