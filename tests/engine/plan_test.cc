// Plans against the sketches that they describe, and the health of those.
#include <bit>

#include "support/checks.h"

namespace sketchline::test {
namespace {

std::vector<std::string_view> plannable_kinds() {
  std::vector<std::string_view> names;
  for (const Kind* kind : kinds()) {
    if (kind->has_plan) names.push_back(kind->name);
  }
  return names;
}

TEST(Plans, GiveTheSizeThatTheSketchReaches) {
  const std::vector<double> values = bench::log_normal_values(200'000, 1);
  for (const std::string_view kind : plannable_kinds()) {
    for (const double error : {0.05, 0.01, 0.003}) {
      const Plan planned = plan(kind, {}, {.error = error, .keys = values.size()});
      SCOPED_TRACE(std::string(kind) + " " + to_command_line(planned.arguments));
      EXPECT_LE(planned.guarantee.error, error);
      AnySketch sketch(kind, planned.arguments);
      sketch.add(values);
      const auto bytes = static_cast<double>(planned.bytes);
      const double slack = sketch.has<Quantiles>() || sketch.has<Sampling>() || kind == "exaloglog"
                               ? 0.8
                           : sketch.has<Membership>() && !sketch.has<FixedCapacity>() ? 0.2
                                                                                      : 0;
      EXPECT_NEAR(static_cast<double>(sketch->size_bytes()), bytes, slack * bytes);
    }
  }
}

TEST(Plans, UseUpABudgetAndNeverPassIt) {
  for (const std::string_view kind : plannable_kinds()) {
    double last_error = 1;
    for (const std::uint64_t budget : {40'000, 65'536, 100'000}) {
      const Plan planned = plan(kind, {}, {.bytes = budget, .keys = 20'000});
      SCOPED_TRACE(std::string(kind) + " " + to_command_line(planned.arguments));
      EXPECT_LE(planned.bytes, budget);
      EXPECT_GT(planned.bytes, budget / 2);
      EXPECT_LE(planned.guarantee.error, std::exchange(last_error, planned.guarantee.error));
    }
    EXPECT_FAILS(invalid_argument, "", plan(kind, {}, {.bytes = 3, .keys = 20'000}));
  }
  const Plan most_keys = plan("bloom", {{"fpr", 1e-3}}, {.bytes = 1 << 20});
  EXPECT_LE(most_keys.bytes, 1 << 20);
  EXPECT_GT(
      BloomFilter::bytes_for({.capacity = *most_keys.guarantee.capacity / 100 * 102, .fpr = 1e-3}),
      1 << 20);
  EXPECT_GT(plan("bloom", {{"capacity", 5e10}}).bytes, std::size_t{50} << 30);
}

TEST(Plans, ShareTheRiskAmongTheQueries) {
  const Plan counts = plan("count-min", {{"epsilon", 1e-3}, {"delta", 0.05}}, {.queries = 1000});
  EXPECT_DOUBLE_EQ(AnySketch("count-min", counts.arguments).get_if<CountMin>()->delta(), 5e-5);
  EXPECT_THAT(
      to_string(counts.guarantee, 1000),
      testing::AllOf(testing::HasSubstr("never too low"), testing::HasSubstr("95%, 1,000 at once"),
                     testing::HasSubstr("0.0999% of the total")));
  EXPECT_DOUBLE_EQ(plan("cuckoo", {{"capacity", 10.0}}, {.queries = 100}).guarantee.error, 1e-4);
  EXPECT_GT(plan("hll", {}, {.error = 0.022, .queries = 1000}).bytes,
            plan("hll", {}, {.error = 0.022}).bytes);
}

/// The rate of a classic filter, from the chance of each set of bits.
double true_classic_rate(unsigned bits, unsigned probes, unsigned keys) {
  std::vector<double> chances(std::size_t{1} << bits);
  chances[0] = 1;
  for (unsigned turn = 0; turn < probes * keys; ++turn) {
    std::vector<double> next(chances.size());
    for (std::size_t set = 0; set < chances.size(); ++set) {
      for (unsigned bit = 0; bit < bits; ++bit) next[set | 1U << bit] += chances[set] / bits;
    }
    chances = next;
  }
  double rate = 0;
  for (std::size_t set = 0; set < chances.size(); ++set)
    rate += chances[set] * std::pow(std::popcount(set) / static_cast<double>(bits), probes);
  return rate;
}

TEST(Plans, NeverGiveATinyFilterTooLowARate) {
  EXPECT_DOUBLE_EQ(true_classic_rate(2, 2, 1), 5.0 / 8);
  for (unsigned bits = 1; bits <= 10; ++bits) {
    for (unsigned probes = 1; probes <= 5; ++probes) {
      for (const unsigned keys : {1, 2, 5}) {
        const Arguments shape{{"bits", std::uint64_t{bits}}, {"probes", std::uint64_t{probes}}};
        EXPECT_GE(plan("bloom", shape, {.keys = keys}).guarantee.error,
                  true_classic_rate(bits, probes, keys) - 1e-14);
      }
    }
  }
}

TEST(Plans, NameWhatConflicts) {
  EXPECT_FAILS(invalid_argument, "error and precision",
               plan("hll", {{"precision", 9.0}}, {.error = 0.1}));
  EXPECT_FAILS(invalid_argument, "out of reach", plan("hll", {}, {.error = 1e-5}));
  EXPECT_FAILS(invalid_argument, "needs a capacity", plan("bloom", {}));
  EXPECT_FAILS(invalid_argument, "no parameter 'fpr'", plan("hll", {{"fpr", 0.1}}));
  EXPECT_FAILS(invalid_argument, "too small",
               plan("count-min", {{"epsilon", 1e-5}}, {.bytes = 4096}));
  EXPECT_FAILS(invalid_argument, "no confidence", plan("top-k", {}, {.confidence = 0.9}));
  EXPECT_FAILS(invalid_argument, "more than the capacity",
               plan("bloom", {{"capacity", 9.0}}, {.keys = 10}));
  EXPECT_FAILS(unsupported, "holds other sketches", plan("window", {}));
}

TEST(Health, ShowsAFilterFillingUp) {
  for (const char* kind : {"bloom", "counting-bloom"}) {
    AnySketch filter(kind, {{"capacity", 10'000.0}});
    EXPECT_EQ(filter.health().fill, 0);
    filter.add(distinct_keys(10'000));
    EXPECT_EQ(filter.health().over_capacity, false);
    EXPECT_NEAR(*filter.health().fill, 0.5, 0.06);
    filter.add(distinct_keys(11'000));
    EXPECT_EQ(filter.health().over_capacity, true);
    EXPECT_GT(filter.health().current_fpr, 0.01);
  }
}

TEST(Health, BoundsTheErrorOfCounts) {
  const Words keys = bench::zipf_ranks(100'000, 50'000, 1, 1);
  const auto truth = static_cast<double>(std::count(keys.begin(), keys.end(), 49'000));
  for (AnySketch counts :
       {AnySketch("count-min", {{"epsilon", 0.01}}), AnySketch("top-k", {{"capacity", 99.0}})}) {
    counts.add(keys);
    EXPECT_LE(counts.health().error_bound, 1000);
    EXPECT_GT(static_cast<double>(counts.query(49'000)), truth);
    EXPECT_LE(static_cast<double>(counts.query(49'000)), truth + *counts.health().error_bound);
  }
}

}  // namespace
}  // namespace sketchline::test
