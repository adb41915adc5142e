// TopK, and Count-Min with its hottest keys.
#include <map>
#include <set>

#include "support/checks.h"
#include "support/count_errors.h"
#include "support/properties.h"

namespace sketchline::test {
namespace {

using testing::ElementsAre;

std::vector<KeyValue> keys_of(const TopKeys& list) {
  std::vector<KeyValue> keys(list.items.size());
  std::transform(list.items.begin(), list.items.end(), keys.begin(),
                 [](const auto& item) { return item.key; });
  return keys;
}

TEST(TopK, ListsEachKindOfKeyOnceWithTiesInKeyOrder) {
  auto top = filled<TopK>({}, std::vector<Key>{"b", 2.0, "", -1, "b", 2, 0.5, "a", "a", "2"});
  top.add("never", 0);
  const TopKeys all = top.top(100);
  EXPECT_THAT(keys_of(all),
              ElementsAre(KeyValue(std::uint64_t{2}), KeyValue("a"), KeyValue("b"),
                          KeyValue(std::int64_t{-1}), KeyValue(0.5), KeyValue(""), KeyValue("2")));
  EXPECT_TRUE(all.separated);
  EXPECT_TRUE(top.top(3).separated);
  EXPECT_FALSE(top.top(2).separated);
  EXPECT_EQ(top.top(2).others_upper, 2);
}

TEST(TopK, FindsTheExactTop20OfAZipfStreamInAnyOrder) {
  bench::CountedStream stream(bench::zipf_ranks(3'000'000, 1'000'000, 1.0, 1));
  std::multimap<std::uint64_t, std::uint64_t, std::greater<>> by_count;
  for (std::size_t i = 0; i < 100; ++i) by_count.emplace(stream.counts[i], stream.distinct[i]);
  std::vector<KeyValue> expected;
  for (auto next = by_count.begin(); expected.size() < 20; ++next)
    expected.emplace_back(next->second);

  for (const bool hottest_last : {false, true}) {
    if (hottest_last) std::sort(stream.keys.rbegin(), stream.keys.rend());
    for (const std::size_t parts : {1, 10}) {
      const TopKeys top = merged_from<TopK>({}, stream.keys, parts).top(20);
      EXPECT_THAT(keys_of(top), testing::UnorderedElementsAreArray(expected));
      EXPECT_TRUE(top.separated);
    }
  }
}

TEST(TopK, SaysSoWhenAStreamIsFlatAndStaysWithinItsMemory) {
  std::vector<std::string> names;
  for (const std::uint64_t key : distinct_keys(200'000)) names.push_back(std::to_string(key));
  const auto top = filled<TopK>({.capacity = 100}, names);
  EXPECT_EQ(top.top(10).items.size(), 10);
  EXPECT_FALSE(top.top(10).separated);
  EXPECT_LT(top.size_bytes(), 40'000);
  EXPECT_FAILS(invalid_argument, "may have been dropped", top.above(1e-4));
  EXPECT_THAT(top.above(1e-4, TopK::Avoid::false_positives).items, testing::IsEmpty());
}

TEST(TopK, RefusesImpossibleRequests) {
  EXPECT_FAILS(invalid_argument, "capacity must", TopK({.capacity = 0}));
  EXPECT_FAILS(invalid_argument, "share must", TopK().above(std::nan("")));
  const std::vector<Hash> hashes(1);
  EXPECT_FAILS(unsupported, "keys themselves",
               TopK().add(Hasher().adopt(hashes, {.numbers = true})));
}

using Updates = std::vector<std::pair<std::uint8_t, std::uint8_t>>;

/// Adds each part to a sketch of its own, and merges them after saving.
template <class Concrete>
Concrete merge_parts(const typename Concrete::Options& options, const std::vector<Updates>& parts,
                     std::map<std::string, std::uint64_t>& truth) {
  Concrete merged(options);
  for (const Updates& updates : parts) {
    Concrete part(options);
    for (const auto& [number, weight] : updates) {
      const std::string key(number % 40, 'k');
      truth[key] += weight;
      (weight % 2 == 0 ? part : merged).add(key, weight);
    }
    merged.merge(Concrete::from_bytes(part.to_bytes()));
  }
  return merged;
}

RC_GTEST_PROP(TopK, BoundsHoldAndHeavyKeysAreFound, (const std::vector<Updates>& parts)) {
  const auto capacity = *rc::gen::inRange<std::uint64_t>(2, 12);
  std::map<std::string, std::uint64_t> truth;
  const auto top = merge_parts<TopK>({.capacity = capacity}, parts, truth);
  RC_ASSERT(top.error_bound() <= top.total() / (capacity + 1));

  const double share = 1.0 / static_cast<double>(capacity);
  const auto possible = keys_of(top.above(share));
  const auto certain = keys_of(top.above(share, TopK::Avoid::false_positives));
  for (const auto& [key, count] : truth) {
    RC_ASSERT(covers(top.bounds(key), count));
    RC_ASSERT(top.bounds(key).upper - top.bounds(key).lower <= top.error_bound());
    const bool heavy = static_cast<double>(count) > share * static_cast<double>(top.total());
    const auto times = [wanted = KeyValue(key)](const auto& keys) {
      return std::count(keys.begin(), keys.end(), wanted);
    };
    RC_ASSERT((heavy ? times(possible) == 1 : times(certain) == 0));
  }
}

RC_GTEST_PROP(CountMinTop, NoUnlistedKeyPassesItsBound, (const std::vector<Updates>& parts)) {
  std::map<std::string, std::uint64_t> truth;
  const auto counts = merge_parts<CountMin>({.width = 32, .top = 3}, parts, truth);
  const TopKeys top = counts.top(3);
  for (const TopKeys::Item& item : top.items) {
    RC_ASSERT(item.count.estimate == counts.estimate(Key::of(item.key)));
    RC_ASSERT(truth.erase(std::get<std::string>(item.key)) == 1U);
  }
  for (const auto& entry : truth) RC_ASSERT(entry.second <= top.others_upper);
}

TEST(CountMinTop, StillTakesInHotKeysAfterManyMerges) {
  CountMin merged({.top = 2});
  for (std::uint64_t shard = 0; shard < 10; ++shard) {
    CountMin part({.top = 2});
    part.add(distinct_keys(10, 10 * shard), Words(10, 100));
    merged.merge(part);
  }
  merged.add("new", 500);
  EXPECT_EQ(merged.top(1).items.at(0).key, KeyValue("new"));
}

TEST(TopK, AKeyAtExactlyTheShareIsNotAboveIt) {
  TopK top;
  top.add(Words{1, 2}, Words{29, 71});
  EXPECT_EQ(top.above(0.29).items.size(), 1);
}

TEST(CountMinTop, ListsTheHottestKeysBesidePointQueries) {
  const Words stream = bench::zipf_ranks(300'000, 100'000, 1.0, 2);
  auto counts = filled<CountMin>({.top = 10}, stream);
  EXPECT_EQ(keys_of(counts.top(10)), keys_of(filled<TopK>({}, stream).top(10)));
  EXPECT_TRUE(counts.top(5).separated);
  EXPECT_EQ(estimates(counts, stream), estimates(filled<CountMin>({}, stream), stream));
  EXPECT_FAILS(unsupported, "keeps 10", counts.top(11));
  EXPECT_FAILS(incompatible, "only one", counts.merge(CountMin()));
}

}  // namespace
}  // namespace sketchline::test
