// The filters that remove and grow, against exact models.
#include <map>
#include <random>

#include "support/checks.h"

namespace sketchline::test {
namespace {

using Flags = std::vector<std::uint8_t>;

template <class Filter>
std::size_t count_present(const Filter& filter, const Keys& keys) {
  Flags found(keys.size());
  filter.contains(keys, found);
  return static_cast<std::size_t>(std::count(found.begin(), found.end(), 1));
}

/// Adds, removes, saves and loads at random, singly and in batches. `add(keys)` says which it took.
template <class Filter, class Add>
void expect_no_key_lost(Filter filter, std::uint64_t universe, Add add) {
  std::mt19937_64 random(universe);
  Words held;
  for (int round = 0; round < 3000; ++round) {
    Words batch(random() % 2 == 0 ? 1 : random() % 100);
    // The filter fills and drains in long waves.
    if (random() % 100 < (round / 500 % 2 == 0 ? 70U : 30U)) {
      for (std::uint64_t& key : batch) key = random() % universe;
      const Flags added = add(filter, batch);
      for (std::size_t i = 0; i < batch.size(); ++i) held.insert(held.end(), added[i], batch[i]);
    } else {
      batch.resize(std::min(batch.size(), held.size()));
      for (std::uint64_t& key : batch) {
        std::swap(held[random() % held.size()], held.back());
        key = held.back();
        held.pop_back();
      }
      Flags removed(batch.size());
      if (batch.size() == 1) {
        removed[0] = filter.remove(batch[0]) ? 1 : 0;
      } else {
        filter.remove(batch, removed);
      }
      ASSERT_THAT(removed, testing::Each(1));
    }
    if (round % 100 == 0) filter = Filter::from_bytes(filter.to_bytes());
    ASSERT_EQ(count_present(filter, held), held.size()) << round;
  }
}

TEST(CuckooFilter, LosesNoKeyInALongRunThatOftenFillsIt) {
  for (const double fpr : {0.05, 2e-4, 1e-6, 1e-12}) {
    for (const std::uint64_t universe : {300, 1'000'000}) {
      expect_no_key_lost(CuckooFilter({.capacity = 1999, .fpr = fpr}), universe,
                         [](CuckooFilter& filter, const Words& keys) {
                           Flags added(keys.size());
                           if (keys.size() == 1) return Flags{filter.add(keys[0])};
                           filter.add(keys, added);
                           return added;
                         });
    }
  }
}

TEST(CuckooFilter, FillsPast95PercentAndKeepsEveryKeyAfter100Failures) {
  for (const std::uint64_t capacity : {1000, 4097, 100'000, 1'234'567}) {
    CuckooFilter filter({.capacity = capacity, .fpr = 0.04});
    Words accepted;
    for (std::uint64_t key = 0, failures = 0; failures < 100; ++key) {
      if (filter.add(key)) {
        accepted.push_back(key);
      } else if (++failures == 1) {
        EXPECT_GE(filter.size(), capacity);
        EXPECT_GE(filter.load_factor(), 0.95) << capacity;
      }
    }
    EXPECT_EQ(count_present(filter, accepted), accepted.size());
    EXPECT_EQ(filter.size(), accepted.size());
    EXPECT_LE(count_present(filter, distinct_keys(100'000)), most_plausible(4000));
  }
}

TEST(CuckooFilter, HoldsItsCapacityAtEverySmallSize) {
  for (std::uint64_t capacity = 1; capacity <= 200; ++capacity) {
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      ASSERT_EQ(filled<CuckooFilter>({.capacity = capacity, .seed = seed}, distinct_keys(capacity))
                    .size(),
                capacity);
    }
  }
}

TEST(CuckooFilter, AgreesWithSingleLookupsAndKeepsItsRateAtEveryWidth) {
  const Words keys = distinct_keys(21'000);
  for (int bits = 8; bits <= 53; ++bits) {
    const double fpr = std::ldexp(8.1, -bits);
    for (const Backend backend : Backend::supported()) {
      const auto filter = filled<CuckooFilter>({.capacity = 1000, .fpr = fpr, .backend = backend},
                                               Keys(keys).slice(0, 1000));
      Flags found(keys.size());
      filter.contains(keys, found);
      for (std::size_t i = 0; i < keys.size(); ++i)
        ASSERT_EQ(found[i] == 1, i < 1000 || filter.contains(keys[i])) << bits;
      EXPECT_LE(count_present(filter, keys) - 1000, most_plausible(fpr * 20'000)) << bits;
    }
  }
}

TEST(CuckooFilter, StoresACopyForEachAddAndReportsWhenItCannot) {
  auto filter = filled<CuckooFilter>({.capacity = 1000}, distinct_keys(500));
  unsigned copies = 0;
  for (int i = 0; i < 20; ++i) copies += filter.add("again") ? 1 : 0;
  EXPECT_EQ(copies, 8);
  EXPECT_EQ(filter.count("again"), 8);
  const Bytes before = filter.to_bytes();
  EXPECT_FAILS(full, "row 0", filter.add(std::vector{"again"}));
  auto shared = filled<CuckooFilter>({.capacity = 1000}, std::vector{"again"});
  EXPECT_FAILS(incompatible, "share a key", filter.merge(shared));
  EXPECT_EQ(filter.to_bytes(), before);
  for (int i = 0; i < 9; ++i) EXPECT_EQ(filter.remove("again"), i < 8);
  EXPECT_EQ(count_present(filter, distinct_keys(500)), 500);
}

TEST(CuckooFilter, MergesWhileThereIsRoom) {
  auto filter = merged_from<CuckooFilter>({.capacity = 10'000}, distinct_keys(10'000), 10);
  EXPECT_EQ(count_present(filter, distinct_keys(10'000)), 10'000);
  EXPECT_FAILS(
      full, "12000 keys together",
      filter.merge(filled<CuckooFilter>({.capacity = 10'000}, distinct_keys(2000, 10'000))));
  EXPECT_FAILS(shape_mismatch, "capacity 5", filter.merge(CuckooFilter({.capacity = 5})));
  EXPECT_FAILS(invalid_argument, "capacity", CuckooFilter({.capacity = 0}));
  EXPECT_FAILS(invalid_argument, "out of reach", CuckooFilter({.capacity = 9, .fpr = 1e-17}));
}

TEST(CountingBloom, LosesNoKeyInALongRunOnEveryBackend) {
  for (const Backend backend : Backend::supported()) {
    const CountingBloom::Options options{
        .capacity = 500, .fpr = backend == Backend() ? 1e-2 : 1e-6, .backend = backend};
    auto emptied = filled<CountingBloom>(options, distinct_keys(500));
    Flags removed(500);
    emptied.remove(distinct_keys(500), removed);
    EXPECT_THAT(removed, testing::Each(1));
    EXPECT_EQ(emptied.estimate(), 0);
  }
  for (const double fpr : {1e-2, 1e-6}) {
    for (const std::uint64_t universe : {300, 1'000'000}) {
      expect_no_key_lost(CountingBloom({.capacity = 5000, .fpr = fpr}), universe,
                         [](CountingBloom& filter, const Words& keys) {
                           filter.add(keys);
                           return Flags(keys.size(), 1);
                         });
    }
  }
}

TEST(CountingBloom, SurvivesOverflowAndRefusesACertainlyInvalidRemoval) {
  for (const Backend backend : Backend::supported()) {
    auto filter = filled<CountingBloom>({.capacity = 100, .backend = backend}, distinct_keys(100));
    const Bytes before = filter.to_bytes();
    EXPECT_FALSE(filter.remove(7));
    EXPECT_EQ(filter.to_bytes(), before);
    filter.add(Words(300, 7));
    for (int i = 0; i < 299; ++i) ASSERT_TRUE(filter.remove(7));
    EXPECT_TRUE(filter.contains(7));
    EXPECT_EQ(count_present(filter, distinct_keys(100)), 100);
  }
  auto once = filled<CountingBloom>({.capacity = 100}, Words{1});
  Flags removed(2);
  once.remove(Words{1, 1}, removed);
  EXPECT_THAT(removed, testing::ElementsAre(1, 0));
}

TEST(CountingBloom, KeepsItsRateAndEstimatesItsKeys) {
  for (const double fpr : {1e-2, 1e-3, 1e-4}) {
    const auto filter =
        filled<CountingBloom>({.capacity = 100'000, .fpr = fpr}, distinct_keys(100'000));
    const auto found =
        static_cast<double>(count_present(filter, distinct_keys(2'000'000, 100'000)));
    EXPECT_LE(found, most_plausible(fpr * 2e6));
    EXPECT_NEAR(found, filter.current_fpr() * 2e6, 4 * std::sqrt(fpr * 2e6));
    EXPECT_TRUE(covers(filter.bounds(0.9999), 100'000));
  }
  EXPECT_FAILS(invalid_argument, "capacity", CountingBloom({}));
}

TEST(ScalableBloom, KeepsItsRateAndMemoryFromCapacity1ToMillions) {
  const Words keys = distinct_keys(2'000'000);
  for (const double fpr : {0.05, 1e-2, 1e-4, 1e-9}) {
    ScalableBloom filter({.capacity = 1, .fpr = fpr});
    for (std::size_t size = 0; size < keys.size();) {
      filter.add(Keys(keys).slice(size, 5000));
      size += 5000;
      if (size < 100'000) continue;
      ASSERT_LE(size % 100000 == 0 ? filter.current_fpr() : 0, fpr);
      ASSERT_LE(filter.size_bytes(), 3 * BloomFilter({.capacity = size, .fpr = fpr}).size_bytes())
          << size << " at " << fpr;
    }
    EXPECT_EQ(count_present(filter, keys), keys.size());
    EXPECT_LE(count_present(filter, distinct_keys(300'000, keys.size())),
              most_plausible(fpr * 300'000));
  }
}

TEST(ScalableBloom, GrowsUntilHashCollisionsAloneWouldBreakItsRate) {
  ScalableBloom filter({.fpr = 1e-13});
  EXPECT_FAILS(full, "rate 1e-13", filter.add(distinct_keys(2'000'000)));
  EXPECT_GT(filter.size(), 400'000);
  EXPECT_LE(filter.current_fpr(), 1e-13);
  EXPECT_EQ(count_present(filter, distinct_keys(filter.size())), filter.size());
}

TEST(ScalableBloom, RepeatsNeverMakeItGrow) {
  ScalableBloom filter({.capacity = 256, .fpr = 1e-9});
  filter.add(distinct_keys(256));
  const Bytes full = filter.to_bytes();
  for (int round = 0; round < 10; ++round) filter.add(distinct_keys(256));
  EXPECT_EQ(filter.to_bytes(), full);
  EXPECT_FAILS(unsupported, "cannot be merged", AnySketch(filter).merge(AnySketch(filter)));
}

TEST(ScalableBloom, FindsFirstOccurrencesAsAnExactSetDoes) {
  const Words stream = bench::zipf_ranks(200'000, 100'000, 0.8, 1);
  ScalableBloom batched({.capacity = 1, .fpr = 1e-9});
  ScalableBloom single = batched;
  Flags is_new(stream.size());
  batched.add_if_new(stream, is_new);
  std::map<std::uint64_t, int> seen;
  for (std::size_t i = 0; i < stream.size(); ++i) {
    ASSERT_EQ(is_new[i] == 1, ++seen[stream[i]] == 1);
    ASSERT_EQ(is_new[i] == 1, single.add_if_new(stream[i]));
  }
  EXPECT_EQ(batched.size(), seen.size());
  EXPECT_EQ(batched.to_bytes(), single.to_bytes());
}

}  // namespace
}  // namespace sketchline::test
