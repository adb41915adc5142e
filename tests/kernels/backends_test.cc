// Every back end against the scalar reference, on state bytes and on answers.
#include <iostream>
#include <set>

#include "support/checks.h"
#include "support/memory.h"
#include "support/variants.h"

namespace sketchline::test {
namespace {

/// Tables past the sizes at which the kernels start to prefetch, and to prefetch further.
std::vector<Variant> small_and_large() {
  std::vector<Variant> all = variants();
  all.insert(all.end(), {{"bloom_1_mb", "bloom", {{"capacity", 1e6}}},
                         {"bloom_20_mb", "bloom", {{"capacity", 6e6}, {"fpr", 1e-6}}},
                         {"bloom_classic_1_mb", "bloom", {{"bits", 9e6}, {"probes", 63.0}}},
                         {"count_min_1_mb", "count-min", {{"bytes", 1e6}}},
                         {"count_min_20_mb", "count-min", {{"bytes", 2e7}}},
                         {"cuckoo_20_mb", "cuckoo", {{"capacity", 7e6}, {"fpr", 1e-6}}},
                         {"counting_1_mb", "counting-bloom", {{"capacity", 2e5}}},
                         {"hll_largest", "hll", {{"precision", 21.0}, {"dense", true}}}});
  return all;
}

class Backends : public testing::TestWithParam<Variant> {
 protected:
  /// Runs `use`, which returns answers, on a new sketch of each back end.
  template <class Use>
  static void expect_agreement(Use use) {
    const auto outcome = [&](Backend backend) {
      AnySketch sketch = GetParam().make({.backend = backend});
      Words results = use(sketch);
      if (sketch.has<Cardinality>())
        results.push_back(std::bit_cast<std::uint64_t>(sketch.distinct().estimate));
      for (const Property& property : sketch.properties()) {
        if (const auto* real = std::get_if<double>(&property.value))
          results.push_back(std::bit_cast<std::uint64_t>(*real));
      }
      return std::pair(sketch->to_bytes(), results);
    };
    const auto expected = outcome(Backend("reference"));
    for (const Backend backend : Backend::supported()) {
      if (backend == Backend("reference")) continue;
      const auto actual = outcome(backend);
      EXPECT_TRUE(actual.first == expected.first) << "bytes of " << backend.name();
      EXPECT_TRUE(actual.second == expected.second) << "answers of " << backend.name();
    }
  }
};

INSTANTIATE_TEST_SUITE_P(All, Backends, testing::ValuesIn(small_and_large()),
                         testing::PrintToStringParamName());

// tests/cpus/run reads this line, to be sure that an emulated CPU ran the back end that it is for.
TEST(Backend, TheFastestIsTheDefaultAndTheReferenceIsLast) {
  const std::vector<Backend> all = Backend::supported();
  std::cout << "back ends:";
  for (const Backend backend : all) std::cout << ' ' << backend.name();
  std::cout << '\n';
  EXPECT_EQ(all.front(), Backend());
  EXPECT_EQ(all.back().name(), "reference");
}

void append(Words& all, const Words& more) { all.insert(all.end(), more.begin(), more.end()); }

TEST_P(Backends, AgreeOnALongStreamWithRepeats) {
  const Words keys = bench::zipf_ranks(30'000, 100'000, 0.8, 1);
  expect_agreement([&](AnySketch& sketch) {
    put(sketch, Keys(keys).slice(0, 1500));
    Words results = answers(sketch, keys);
    put(sketch, keys);
    append(results, answers(sketch, distinct_keys(3000)));
    return results;
  });
}

TEST_P(Backends, AgreeOnEveryLayoutOfKeysWithNulls) {
  const Words wide = distinct_keys(1300);
  const std::vector<std::int16_t> narrow(wide.begin(), wide.end());
  const std::vector<double> reals(narrow.begin(), narrow.end());
  std::vector<std::string> strings;
  strings.reserve(narrow.size());
  for (const std::int16_t number : narrow) strings.push_back(std::to_string(number));
  const std::string bytes(1300 * 13, 'x');
  const std::vector<std::int32_t> offsets{0, 0, 5, 40, 41, 400};
  const std::vector<std::uint8_t> bitmap(narrow.begin(), narrow.end());
  expect_agreement([&](AnySketch& sketch) {
    Words results;
    for (const Keys& keys :
         {Keys(wide), Keys(narrow), Keys(reals), Keys(strings), Keys::fixed_width(bytes, 13),
          Keys::from_offsets(offsets, bytes), Keys::caller_hashes(wide)}) {
      if (!keys.kinds().numbers && !GetParam().takes_strings()) continue;
      put(sketch, keys.with_validity(bitmap, 3));
      append(results, answers(sketch, keys.with_validity(bitmap, 11)));
      append(results, answers(sketch, keys));
    }
    return results;
  });
}

TEST_P(Backends, AgreeOnEveryShortBatch) {
  const Words keys = distinct_keys(3000);
  GuardedPage page;
  expect_agreement([&](AnySketch& sketch) {
    Words results;
    for (std::size_t size = 0; size <= 65; ++size) {
      put(sketch, page.place(std::span(keys).subspan(size * 40, size)));
      append(results, answers(sketch, page.place(std::span(keys).subspan(size * 41, size))));
    }
    return results;
  });
}

TEST_P(Backends, AgreeOnMergesAndOnCountersThatWiden) {
  const Words keys = bench::zipf_ranks(5000, 2000, 1.0, 2);
  Words weights = distinct_keys(keys.size());
  for (std::uint64_t& weight : weights) weight >>= 42;
  expect_agreement([&](AnySketch& sketch) {
    AnySketch other = sketch;
    put(other, distinct_keys(4000));
    for (int round = 0; round < 5; ++round) {
      if (GetParam().merges()) sketch.merge(other);
      if (sketch.has<Weighted>()) sketch.add(keys, weights);
    }
    if (GetParam().merges()) sketch.merge(AnySketch(sketch));
    return answers(sketch, keys);
  });
}

TEST_P(Backends, AgreeOnAwkwardReals) {
  const Words bits = distinct_keys(5000);
  std::vector<double> values{0.0, -0.0, HUGE_VAL, -HUGE_VAL, 5e-324, std::nan("")};
  for (const std::uint64_t word : bits) values.push_back(std::bit_cast<double>(word));
  expect_agreement([&](AnySketch& sketch) {
    put(sketch, values);
    return answers(sketch, values);
  });
}

TEST_P(Backends, GiveSingleKeysTheResultsOfBatches) {
  const Words keys = bench::zipf_ranks(2000, 3000, 0.5, 3);
  const Words queries = bench::zipf_ranks(500, 6000, 0.1, 4);
  AnySketch batched = GetParam().make();
  put(batched, keys);
  const Bytes expected = batched->to_bytes();
  for (const Backend backend : Backend::supported()) {
    AnySketch sketch = GetParam().make({.backend = backend});
    Words results;
    // AnySketch passes these on to each class's own calls for one key.
    for (const std::uint64_t key : keys) {
      auto* const cuckoo = sketch.get_if<CuckooFilter>();
      cuckoo != nullptr ? static_cast<void>(cuckoo->add(key)) : sketch.add(key);
    }
    for (const std::uint64_t key : queries) {
      if (sketch.has<Querying>()) results.push_back(sketch.query(key));
    }
    EXPECT_TRUE(sketch->to_bytes() == expected) << backend.name();
    EXPECT_EQ(results, key_answers(batched, queries)) << backend.name();
  }
}

TEST(SortKernel, SortsEveryLength) {
  const Words bits = distinct_keys(kernels::max_chunk);
  std::vector<double> values(bits.size());
  std::transform(bits.begin(), bits.end(), values.begin(),
                 [](std::uint64_t word) { return static_cast<double>(word % 700) - 300; });
  for (std::size_t size = 0; size <= values.size(); ++size) {
    std::vector<double> expected(values.data(), values.data() + size);
    std::sort(expected.begin(), expected.end());
    for (const Backend backend : Backend::supported()) {
      std::vector<double> sorted(size);
      backend.select(kernels::quantile_kernels).sort({values.data(), size}, sorted.data());
      ASSERT_TRUE(sorted == expected) << backend.name() << ", " << size;
    }
  }
}

TEST(DistinctBackends, AgreeOnceMostHashesAreRejected) {
  const Words keys = distinct_keys(400'000);
  for (const char* kind : {"hll", "exaloglog"}) {
    std::set<Bytes> outcomes;
    for (const Backend backend : Backend::supported()) {
      AnySketch sketch(kind, {{"precision", 6.0}}, default_seed, {.backend = backend});
      for (std::size_t first = 0; first < keys.size(); first += 999)
        put(sketch, Keys(keys).slice(first, 999));
      outcomes.insert(sketch->to_bytes());
    }
    EXPECT_EQ(outcomes.size(), 1) << kind;
  }
}

TEST(BloomBackends, AgreeOnNewKeysAndIntersections) {
  const Words keys = bench::zipf_ranks(3000, 5000, 0.7, 5);
  for (const Variant& variant : variants()) {
    if (variant.kind != "bloom") continue;
    std::vector<std::pair<std::vector<std::uint8_t>, Bytes>> outcomes;
    for (const Backend backend : Backend::supported()) {
      BloomFilter filter = *variant.make({.backend = backend}).get_if<BloomFilter>();
      BloomFilter other = filter;
      std::vector<std::uint8_t> is_new(keys.size());
      filter.add_if_new(keys, is_new);
      for (std::size_t i = 0; i < 500; ++i) EXPECT_EQ(other.add_if_new(keys[i]), is_new[i] == 1);
      filter.intersect(other);
      outcomes.emplace_back(is_new, filter.to_bytes());
    }
    for (const auto& outcome : outcomes) EXPECT_TRUE(outcome == outcomes.back()) << variant;
  }
}

TEST(Backend, ListsTheFastestFirstAndRefusesOthers) {
  EXPECT_EQ(Backend::supported().front(), Backend());
  EXPECT_EQ(Backend::supported().back().name(), "reference");
  EXPECT_EQ(Backend("REFERENCE").name(), "reference");
  EXPECT_FAILS(unsupported, "it has", Backend("abacus"));
}

TEST(Backend, UsesVectorsWhereTheCpuHasThem) {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2")) GTEST_SKIP() << "this CPU has no AVX2";
#endif
  EXPECT_NE(Backend().name(), "reference");
}

}  // namespace
}  // namespace sketchline::test
