// The promises on real cache traces, against exact answers.
#include <map>

#include "support/checks.h"
#include "support/traces.h"

namespace sketchline::test {
namespace {

void expect_promises_on(const std::string& trace, std::size_t distinct) {
  const std::vector<std::uint32_t> keys = bench::read_trace(stream_path(trace));
  std::map<std::uint32_t, std::uint64_t> truth;
  for (const std::uint32_t key : keys) ++truth[key];
  ASSERT_EQ(truth.size(), distinct);

  EXPECT_TRUE(covers(filled<HyperLogLog>({}, keys).bounds(), static_cast<double>(distinct)));

  const auto filter = filled<BloomFilter>({.capacity = distinct, .fpr = 0.01}, keys);
  EXPECT_EQ(count_found(filter, keys), keys.size());
  std::vector<std::uint32_t> neighbours;
  for (const auto& entry : truth) {
    if (!truth.contains(entry.first + 30'000)) neighbours.push_back(entry.first + 30'000);
  }
  EXPECT_LE(count_found(filter, neighbours),
            most_plausible(0.01 * static_cast<double>(neighbours.size())));

  const auto counts = filled<CountMin>({.epsilon = 1e-4, .delta = 0.01}, keys);
  std::size_t misses = 0;
  for (const auto& [key, count] : truth) {
    ASSERT_GE(counts.estimate(key), count);
    misses += covers(counts.bounds(key), count) ? 0 : 1;
  }
  EXPECT_LE(misses, distinct / 100);
}

void expect_summaries_of(const std::string& trace, std::size_t parts) {
  const std::vector<std::uint32_t> keys = bench::read_trace(stream_path(trace));
  std::map<std::uint64_t, std::uint64_t> truth;
  for (const std::uint32_t key : keys) ++truth[key];
  std::vector<double> sorted(keys.begin(), keys.end());
  std::sort(sorted.begin(), sorted.end());

  EXPECT_TRUE(
      covers(merged_from<ExaLogLog>({}, keys, parts).bounds(), static_cast<double>(truth.size())));
  const auto top = merged_from<TopK>({.capacity = 1000}, keys, parts);
  EXPECT_LE(top.error_bound(), keys.size() / 1000);
  for (const auto& [key, count] : truth) ASSERT_TRUE(covers(top.bounds(key), count));
  const TopKeys hottest = merged_from<CountMin>({.top = 50}, keys, parts).top(3);
  for (std::size_t i = 0; i < 3; ++i)
    EXPECT_EQ(hottest.items.at(i).key, top.top(3).items.at(i).key);

  const auto relative = merged_from<DDSketch>({}, keys, parts);
  const auto digest = merged_from<TDigest>({}, keys, parts);
  for (const double q : {0.0, 0.001, 0.1, 0.5, 0.9, 0.99, 0.999, 1.0}) {
    const double value = bench::quantile(sorted, q);
    EXPECT_NEAR(relative.quantile(q), value, 0.01 * value) << q;
    EXPECT_LE(bench::rank_error(sorted, q, digest.quantile(q)), 0.005) << q;
  }
}

TEST(RealStreams, AreSummarisedRightlyWholeAndInTenParts) {
  SKIP_WITHOUT_STREAMS();
  for (const std::size_t parts : {1, 10}) {
    expect_summaries_of("cache-web07.u32be.gz", parts);
    expect_summaries_of("cache-orm-busy.u32be.gz", parts);
  }
}

TEST(RealStreams, KeepEveryPromise) {
  SKIP_WITHOUT_STREAMS();
  expect_promises_on("cache-web07.u32be.gz", 20'484);
  expect_promises_on("cache-orm-busy.u32be.gz", 60'734);
}

}  // namespace
}  // namespace sketchline::test
