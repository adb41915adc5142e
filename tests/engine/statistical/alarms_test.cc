// How often a monitor is wrong about a healthy sketch.
#include <map>

#include "support/checks.h"

namespace sketchline::test {
namespace {

TEST(Alarms, SpareSmallFiltersAtTheirCapacity) {
  for (const char* kind : {"bloom", "counting-bloom"}) {
    for (const std::uint64_t capacity : {3, 100, 3000}) {
      for (const double fpr : {0.1, 1e-2, 1e-6}) {
        for (std::uint64_t seed = 0; seed < 40; ++seed) {
          Monitor monitor(AnySketch(kind, {{"capacity", capacity}, {"fpr", fpr}}, seed));
          monitor.add(distinct_keys(capacity));
          EXPECT_TRUE(monitor.observe().healthy()) << kind << " " << capacity << " " << fpr;
        }
      }
    }
  }
}

TEST(Alarms, HaveIntervalsThatCoverTheTruth) {
  const Words keys = bench::zipf_ranks(100'000, 100'000, 0.7, 1);
  std::map<std::uint64_t, std::uint64_t> counts;
  for (const std::uint64_t key : keys) ++counts[key];
  constexpr std::uint64_t seeds = 200;
  std::array<double, 2> misses{};
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    Monitor counter(AnySketch("count-min", {{"width", 200.0}}, seed), {.max_keys = 2048});
    Monitor distinct(AnySketch("hll", {}, seed), {.max_keys = 2048});
    counter.add(keys);
    distinct.add(keys);
    std::vector<double> errors;
    for (const auto& [key, count] : counts)
      errors.push_back(static_cast<double>(counter.sketch().query(key) - count));
    const double error =
        distinct.sketch().distinct().estimate / static_cast<double>(counts.size()) - 1;
    misses[0] += covers(counter.observe(0.9).error, bench::quantile(errors, 0.99)) ? 0 : 1;
    misses[1] += covers(distinct.observe(0.9).error, error) ? 0 : 1;
    EXPECT_TRUE(counter.observe().healthy() && distinct.observe().healthy());
  }
  EXPECT_THAT(misses, testing::Each(testing::Le(most_plausible(0.1 * seeds))));
  EXPECT_GT(misses[1], 4);
}

}  // namespace
}  // namespace sketchline::test
