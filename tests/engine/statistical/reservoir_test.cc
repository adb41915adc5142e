// Chi-square tests of the reservoir's fairness.
#include <map>
#include <numeric>
#include <set>

#include "support/checks.h"

namespace sketchline::test {
namespace {

Words rows(std::uint64_t first, std::size_t count) {
  Words ids(count);
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

Words sample_of(const Reservoir& reservoir) {
  Words ids;
  for (const KeyValue& key : reservoir.sample()) ids.push_back(std::get<std::uint64_t>(key));
  return ids;
}

/// `draw(seed)` gives some cells. Each cell must come up in proportion to its share.
template <class Draw>
void expect_shares(const std::vector<double>& shares, std::size_t seeds, const Draw& draw) {
  std::vector<double> counts(shares.size());
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    for (const std::uint64_t cell : draw(seed)) counts.at(cell) += 1;
  }
  const double scale = std::accumulate(counts.begin(), counts.end(), 0.0) /
                       std::accumulate(shares.begin(), shares.end(), 0.0);
  double chi_square = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    ASSERT_EQ(counts[i] == 0, shares[i] == 0) << i;
    if (shares[i] != 0)
      chi_square += std::pow(counts[i] - scale * shares[i], 2) / (scale * shares[i]);
  }
  const auto freedom = static_cast<double>(shares.size() - 1);
  EXPECT_LE(chi_square, freedom + 4 * std::sqrt(2 * freedom) + 8);
}

std::vector<double> equal(std::size_t cells) { return std::vector<double>(cells, 1); }

TEST(Reservoir, GivesEveryRowTheSameChance) {
  for (const auto& [capacity, size] :
       {std::pair<std::size_t, std::size_t>{1, 2}, {1, 100}, {10, 11}, {10, 1000}}) {
    const auto draw = [capacity = capacity, stream = rows(0, size)](std::uint64_t seed) {
      return sample_of(filled<Reservoir>({.capacity = capacity, .seed = seed}, stream));
    };
    expect_shares(equal(size), 20'000, draw);
  }
}

TEST(Reservoir, IsFairToRowsWithOneKey) {
  Words stream(99, 0);
  stream.insert(stream.begin() + 40, 1);
  expect_shares({99, 1}, 20'000, [&](std::uint64_t seed) {
    return sample_of(filled<Reservoir>({.capacity = 5, .seed = seed}, stream));
  });
}

TEST(Reservoir, DrawsPairsAsSuccessiveWeightedDrawsWouldWholeOrMerged) {
  const Words weights{1, 30, 2, 0, 10, 7};
  std::vector<double> pairs(36);
  for (std::size_t a = 0; a < 6; ++a) {
    for (std::size_t b = 0; b < 6; ++b) {
      if (a != b) {
        pairs[6 * std::min(a, b) + std::max(a, b)] +=
            static_cast<double>(weights[a] * weights[b]) / static_cast<double>(50 - weights[a]);
      }
    }
  }
  for (const bool merged : {false, true}) {
    expect_shares(pairs, 60'000, [&](std::uint64_t seed) {
      Reservoir reservoir({.capacity = 2, .seed = seed});
      Reservoir other = reservoir;
      reservoir.add(0, weights[0]);
      (merged ? other : reservoir).add(rows(1, 3), Weights(weights).subspan(1, 3));
      if (merged) reservoir.merge(other);
      reservoir.add(rows(4, 2), Weights(weights).last(2));
      const Words drawn = sample_of(reservoir);
      return Words{6 * drawn.at(0) + drawn.at(1)};
    });
  }
}

TEST(Reservoir, MergesStreamsOf10And990WithOneSeedFairly) {
  for (const std::uint64_t second_start : {10, 0}) {
    std::vector<double> shares = equal(second_start + 990);
    for (std::size_t i = second_start; i < 10; ++i) shares[i] = 2;
    const auto draw = [&](std::uint64_t seed) {
      auto reservoir = filled<Reservoir>({.capacity = 5, .seed = seed}, rows(0, 10));
      reservoir.merge(filled<Reservoir>({.capacity = 3, .seed = seed}, rows(second_start, 990)));
      return sample_of(reservoir);
    };
    expect_shares(shares, 30'000, draw);
    const auto side = [&](std::uint64_t seed) { return Words{draw(seed).front() < 10 ? 0U : 1U}; };
    if (second_start == 10) {
      expect_shares(
          {1 - 990.0 * 989 * 988 / (1000.0 * 999 * 998), 990.0 * 989 * 988 / (1000.0 * 999 * 998)},
          30'000, side);
    }
  }
}

TEST(Reservoir, ShardsWithOneSeedDoNotPickTheSamePlaces) {
  const auto reservoir = merged_from<Reservoir>({.capacity = 100}, rows(0, 1'000'000), 100);
  std::set<std::uint64_t> places;
  for (const std::uint64_t id : sample_of(reservoir)) places.insert(id % 10'000);
  EXPECT_GE(places.size(), 96);
  expect_shares(equal(50), 3000, [](std::uint64_t seed) {
    return sample_of(merged_from<Reservoir>({.capacity = 8, .seed = seed}, rows(0, 50), 7));
  });
}

TEST(Reservoir, KeepsStreamOrderAndFreesDroppedStrings) {
  std::vector<std::string> lines;
  for (const std::uint64_t id : rows(100'000, 100'000))
    lines.push_back(std::to_string(id) + std::string(id % 200, '.'));
  const auto reservoir = filled<Reservoir>({.capacity = 50}, lines);
  const std::vector<KeyValue> sample = reservoir.sample();
  EXPECT_EQ(sample.size(), 50);
  EXPECT_TRUE(std::is_sorted(sample.begin(), sample.end()));
  for (const KeyValue& line : sample)
    EXPECT_EQ(line, KeyValue(lines.at(std::stoul(std::get<std::string>(line)) - 100'000)));
  EXPECT_LT(reservoir.size_bytes(), 30'000);
  EXPECT_EQ(sample_of(filled<Reservoir>({}, rows(0, 7))), rows(0, 7));
}

/// The seeds, of 300, for which the even ids' share misses the bound that `plan` gives at 1%.
template <class Draw>
int misses_of(std::uint64_t capacity, const Draw& draw) {
  const double bound = plan("reservoir", {{"capacity", capacity}}).guarantee.error;
  int misses = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    const Words ids = sample_of(draw(Reservoir({.capacity = capacity, .seed = seed})));
    const auto even = std::count_if(ids.begin(), ids.end(), [](auto id) { return id % 2 == 0; });
    misses += std::abs(static_cast<double>(even) / static_cast<double>(capacity) - 0.5) > bound;
  }
  return misses;
}

TEST(Reservoir, ShardsThatAreAlikeMergeWithinTheBound) {
  // They are whole, the same, the same at their start, and merged as a tree.
  for (const auto& [shared, own, as_tree] :
       {std::tuple(80, 0, false), {1000, 0, false}, {900, 100, false}, {1000, 0, true}}) {
    const auto draw = [shared = shared, own = own, as_tree = as_tree](const Reservoir& empty) {
      std::vector<Reservoir> shards(32, empty);
      for (std::size_t i = 0; i < shards.size(); ++i) {
        shards[i].add(rows(0, shared));
        shards[i].add(rows(1000 * (i + 1), own));
      }
      for (std::size_t i = shards.size() - 1; i != 0; --i)
        shards[as_tree ? (i - 1) / 2 : 0].merge(shards[i]);
      return shards[0];
    };
    EXPECT_LE(misses_of(100, draw), 3) << shared << " " << as_tree;
  }
}

TEST(Reservoir, AThousandEqualShardsWithTheDefaultSeedGiveAFairSample) {
  Words halves(5000, 1);
  halves.resize(10'000, 2);
  const auto by_half = filled<Reservoir>({}, halves);
  const auto by_id = filled<Reservoir>({}, rows(0, 10'000));
  Reservoir merged_halves;
  Reservoir merged_ids;
  for (int shard = 0; shard < 1000; ++shard) {
    merged_halves.merge(by_half);
    merged_ids.merge(by_id);
  }
  const Words drawn = sample_of(merged_halves);
  EXPECT_NEAR(static_cast<double>(std::count(drawn.begin(), drawn.end(), 2)), 500, 4 * 15.8);
  const Words ids = sample_of(merged_ids);
  EXPECT_GE(std::set(ids.begin(), ids.end()).size(), 925);
}

TEST(Reservoir, InAWindowDrawsAnewAtEachTick) {
  std::set<std::uint64_t> ever_drawn;
  const auto draw = [&](const Reservoir& empty) {
    SlidingWindow window(empty, {.length = 8});
    for (Time tick = 0; tick < 30; ++tick) {
      window.add(tick, rows(0, 1000));
      window.advance_to(tick + 1);
      if (empty.seed() != 0) continue;
      for (const std::uint64_t id : sample_of(window.get<Reservoir>())) ever_drawn.insert(id);
    }
    return window.get<Reservoir>();
  };
  EXPECT_LE(misses_of(100, draw), 3);
  EXPECT_GT(ever_drawn.size(), 700);
}

TEST(Reservoir, EqualWeightedShardsKeepEachRowsChance) {
  const Words weights{1, 30, 2, 5, 10, 7, 3, 3};
  expect_shares({weights.begin(), weights.end()}, 30'000, [&](std::uint64_t seed) {
    Reservoir shard({.capacity = 3, .seed = seed});
    shard.add(rows(0, 8), weights);
    Reservoir first({.capacity = 1, .seed = seed});
    first.merge(shard);
    first.merge(shard);
    return sample_of(first);
  });
}

}  // namespace
}  // namespace sketchline::test
