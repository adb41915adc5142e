#include <limits>
#include <numeric>

#include "support/checks.h"
#include "support/properties.h"

namespace sketchline::test {
namespace {

using Reals = std::vector<double>;
constexpr double infinity = std::numeric_limits<double>::infinity();

Reals counting(std::size_t count) {
  Reals values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

template <class Concrete>
class QuantileKind : public testing::Test {};
using QuantileSketches = testing::Types<DDSketch, TDigest>;
TYPED_TEST_SUITE(QuantileKind, QuantileSketches, );

TYPED_TEST(QuantileKind, NeverDecreaseAndStayWithinTheExtremes) {
  Reals huge(3000, 1.7e308);
  for (std::size_t i = 0; i < huge.size(); ++i)
    huge[i] *= (i % 2 == 0 ? 1 : -1) * (1 - static_cast<double>(i) / 1e4);
  Reals endless = counting(3000);
  endless.insert(endless.end(), {infinity, -infinity, infinity});
  for (const Reals& values : {counting(10'000), Reals{28}, Reals{-1.7e308, 1.7e308}, huge, endless,
                              Reals{5e-324, 0, -0.0}}) {
    const auto sketch = merged_from<TypeParam>({}, values, 3);
    EXPECT_EQ(sketch.quantile(0), *std::min_element(values.begin(), values.end()));
    EXPECT_EQ(sketch.quantile(1), *std::max_element(values.begin(), values.end()));
    double value = sketch.min();
    double rank = 0;
    for (int step = 0; step <= 1000; ++step) {
      const double next = sketch.quantile(step / 1000.0);
      ASSERT_GE(next, value) << step;
      ASSERT_GE(sketch.rank(next), rank) << step;
      value = next;
      rank = sketch.rank(next);
    }
    EXPECT_EQ(rank, 1);
  }
}

TYPED_TEST(QuantileKind, CountNaNsApartAndSkipNulls) {
  TypeParam sketch;
  sketch.add(
      Keys(Reals{1, std::nan(""), 1e9, 3, 1e9}).with_validity(std::array<std::uint8_t, 1>{0b11011}),
      Words{1, 5, 1, 2, 0});
  sketch.add(std::nanf(""));
  EXPECT_EQ(sketch.total(), 3);
  EXPECT_EQ(sketch.nan_count(), 6);
  EXPECT_EQ(sketch.max(), 3);
  EXPECT_NEAR(sketch.rank(2), 1.0 / 3, 1e-9);
  EXPECT_EQ(sketch.rank(0.5), 0);
}

TYPED_TEST(QuantileKind, AWeightActsAsRepeats) {
  TypeParam sketch;
  sketch.add(counting(5000));
  sketch.add(2500, 1'000'000'000'000);
  EXPECT_NEAR(sketch.quantile(0.001), 2500, 25);
  EXPECT_NEAR(sketch.quantile(0.999), 2500, 25);
  EXPECT_LT(sketch.rank(2400), 1e-8);
}

TYPED_TEST(QuantileKind, RefuseQuestionsWithoutAnAnswer) {
  TypeParam sketch;
  EXPECT_FAILS(invalid_argument, "no values", sketch.quantile(0.5));
  EXPECT_FAILS(invalid_argument, "no values", sketch.min());
  EXPECT_FAILS(incompatible, "need numbers", sketch.add(std::vector<Key>{1, "2"}));
  EXPECT_TRUE(sketch.empty());
  sketch.add(1);
  for (const double q : {-0.1, 1.1, std::nan("")})
    EXPECT_FAILS(invalid_argument, "from 0 to 1", sketch.quantile(q));
  EXPECT_FAILS(invalid_argument, "NaN", sketch.rank(std::nan("")));
}

void expect_relative_error(Reals values, double error) {
  const auto sketch = merged_from<DDSketch>({.relative_error = error}, values, 2);
  std::sort(values.begin(), values.end());
  for (int step = 0; step <= 100; ++step) {
    const double truth = bench::quantile(values, step / 100.0);
    const Bounds bounds = sketch.quantile_bounds(step / 100.0);
    ASSERT_LE(std::abs(bounds.estimate - truth), error * std::abs(truth)) << truth;
    ASSERT_TRUE(covers(bounds, truth)) << truth;
    const auto at_most =
        static_cast<double>(std::upper_bound(values.begin(), values.end(), truth) - values.begin());
    ASSERT_TRUE(covers(sketch.rank_bounds(truth), at_most / static_cast<double>(values.size())));
  }
}

TEST(DDSketch, KeepsItsErrorOverTheWholeRangeOfDoubles) {
  Reals values(50, 0);
  for (const std::uint64_t bits : distinct_keys(3000)) {
    if (std::isnormal(std::bit_cast<double>(bits))) values.push_back(std::bit_cast<double>(bits));
  }
  for (const double error : {0.99, 1.0 / 3, 0.01}) expect_relative_error(values, error);
  expect_relative_error(bench::log_normal_values(1000, 1), 1e-5);
}

TEST(DDSketch, KeepsItsErrorAtTheEdgesOfBuckets) {
  for (int step = 0; step <= 50; ++step) {
    const double edge = 1 + step / 50.0;
    for (const double value : {edge, std::nextafter(edge, 0), edge + 0x1p-33, -edge})
      expect_relative_error({-9, value, value, 9}, 0.01);
  }
}

TEST(DDSketch, IsSmallAtFirstAndMergesOnlyAtOneError) {
  EXPECT_LT(filled<DDSketch>({}, counting(10)).size_bytes(), 300);
  EXPECT_EQ(filled<DDSketch>({}, Reals(500, -0.0)).to_bytes(),
            filled<DDSketch>({}, Reals(500, 0)).to_bytes());
  EXPECT_FAILS(shape_mismatch, "relative errors",
               DDSketch().merge(DDSketch({.relative_error = 0.1})));
  for (const double error : {0.0, 1.0, 1e-6, std::nan("")})
    EXPECT_FAILS(invalid_argument, "relative_error", DDSketch({.relative_error = error}));
}

TEST(TDigest, HasASmallRankErrorInAnyOrder) {
  const Reals shuffled = bench::log_normal_values(300'000, 1);
  Reals sorted = shuffled;
  std::sort(sorted.begin(), sorted.end());
  for (const Reals& values : {shuffled, sorted, Reals(sorted.rbegin(), sorted.rend())}) {
    for (const std::size_t parts : {1, 100}) {
      const auto digest = merged_from<TDigest>({}, values, parts);
      EXPECT_LT(digest.to_bytes().size(), 8000);
      for (const double q : {1e-4, 1e-3, 0.01, 0.25, 0.5, 0.9, 0.99, 0.999, 0.9999}) {
        const double allowed = std::min(0.002, 0.15 * std::min(q, 1 - q));
        EXPECT_LE(bench::rank_error(sorted, q, digest.quantile(q)), allowed) << q;
        EXPECT_NEAR(digest.rank(bench::quantile(sorted, q)), q, allowed) << q;
      }
    }
  }
}

TEST(TDigest, ReturnsRepeatedValuesThemselves) {
  const Words codes = bench::zipf_ranks(100'000, 4, 1.0, 1);
  const auto digest = filled<TDigest>({}, codes);
  for (const double q : {0.1, 0.4, 0.6, 0.8, 0.95})
    EXPECT_EQ(digest.quantile(q), bench::quantile(codes, q));
  EXPECT_FAILS(invalid_argument, "compression", TDigest({.compression = 9}));
}

RC_GTEST_PROP(TDigest, IsExactForUpTo100Values, ()) {
  const auto values = *rc::gen::nonEmpty<std::vector<std::int16_t>>();
  const auto digest = filled<TDigest>({}, values);
  for (const double q : {0.0, 0.1, 0.5, 0.77, 1.0})
    RC_ASSERT(digest.quantile(q) == bench::quantile(values, q));
}

TYPED_TEST(QuantileKind, TakeTheIndexThatTheDecimalGives) {
  for (int ones = 1; ones < 100; ++ones) {
    TypeParam sketch;
    sketch.add(1, ones);
    sketch.add(1000, 101 - ones);
    EXPECT_GT(sketch.quantile(ones / 100.0), 900) << ones;
    EXPECT_LT(sketch.quantile((ones - 1) / 100.0), 2) << ones;
  }
}

TYPED_TEST(QuantileKind, BoundIntegersThatNoDoubleHolds) {
  const auto expect_covered = [](auto integer) {
    const std::array values{integer};
    std::array<TypeParam, 4> sketches;
    sketches[0].add(integer);
    sketches[1].add(values);
    sketches[2].add(std::array{Key(integer)});
    AnySketch any{TypeParam()};
    any.add(integer);
    sketches[3] = *any.get_if<TypeParam>();
    const auto exact = static_cast<long double>(integer);
    for (const TypeParam& sketch : sketches) {
      EXPECT_TRUE(sketch.min() <= exact && exact <= sketch.max()) << integer;
      EXPECT_LE(sketch.max(), std::nextafter(sketch.min(), infinity));
      const Bounds bounds = AnySketch(sketch).quantile(1);
      EXPECT_TRUE(bounds.lower <= exact && exact <= bounds.upper) << integer;
    }
  };
  for (const std::int64_t time :
       {1'700'000'000'000'000'001, 1'700'000'000'000'000'255, INT64_MAX}) {
    expect_covered(time);
    expect_covered(-time);
  }
  expect_covered(~std::uint64_t{0});
}

TEST(DDSketch, AtAFineErrorTakesMemoryInProportionToItsValues) {
  Reals values;
  for (int power = -1000; power < 1000; ++power)
    values.push_back(std::ldexp(power % 2 == 0 ? 1.3 : -1.3, power));
  // One power of two gets enough for buckets of its own.
  for (int i = 0; i < 3000; ++i) values.push_back(1 + i / 3000.0);
  const auto sketch = merged_from<DDSketch>({.relative_error = 1e-5}, values, 3);
  const Bytes file = sketch.to_bytes();
  EXPECT_LT(sketch.size_bytes(), 20 * file.size());
  EXPECT_LT(DDSketch::from_bytes(file).size_bytes(), 20 * file.size());
  EXPECT_EQ(filled<DDSketch>({.relative_error = 1e-5}, values).to_bytes(), file);
  std::sort(values.begin(), values.end());
  for (std::size_t i = 0; i < values.size(); i += 37) {
    const double q = static_cast<double>(i) / static_cast<double>(values.size() - 1);
    EXPECT_NEAR(sketch.quantile(q) / values[i], 1, 1e-5) << i;
  }
}

}  // namespace
}  // namespace sketchline::test
