// The interfaces, called on every kind without knowing its class.
#include "core/sketch/factory.h"
#include "support/checks.h"
#include "support/samples.h"

namespace sketchline::test {
namespace {

class Able : public testing::TestWithParam<Variant> {
 protected:
  AnySketch filled() const {
    AnySketch sketch = GetParam().make();
    put(sketch, keys);
    return sketch;
  }

  /// The call must work if the sketch has the ability, and be refused if not.
  template <class Some>
  void expect(const std::function<void(AnySketch&)>& call) {
    SCOPED_TRACE(Some::lack);
    AnySketch sketch = filled();
    if (sketch.has<Some>()) {
      EXPECT_TRUE(sketch.kind().has<Some>());
      EXPECT_NO_THROW(call(sketch));
    } else {
      EXPECT_FAILS(unsupported, "", call(sketch));
    }
  }

  const Words keys{1, 2, 3, 2, 2};
  std::array<std::uint8_t, 5> flags{};
};

INSTANTIATE_TEST_SUITE_P(All, Able, testing::ValuesIn(contract_variants()),
                         testing::PrintToStringParamName());

TEST_P(Able, ToChangeJustAsItSays) {
  const std::array<Time, 5> times{};
  expect<Adding>([&](AnySketch& any) { any.add(keys); });
  expect<Weighted>([&](AnySketch& any) { put(any, keys, keys); });
  expect<Deduplicating>(
      [&](AnySketch& any) { any.require<Deduplicating>().add_if_new(keys, flags); });
  expect<Multiset>([&](AnySketch& any) { any.require<Multiset>().add(keys, flags); });
  expect<Removing>([&](AnySketch& any) { any.remove(keys, flags); });
  expect<Merging>([&](AnySketch& any) { any.merge(filled()); });
  expect<Intersecting>([&](AnySketch& any) { any.require<Intersecting>().intersect(*filled()); });
  expect<Folding>([](AnySketch& any) { any.require<Folding>().fold(0.1); });
  expect<Timed>([](AnySketch& any) { any.advance_to(9), any.reset_clock(3); });
  expect<Windowed>([&](AnySketch& any) { any.require<Windowed>().add(times, keys); });
  expect<Limiting>([&](AnySketch& any) { any.allow(0, keys, {}, flags); });
  expect<Grouping>([&](AnySketch& any) { any.require<Grouping>().add(keys, keys); });
}

TEST_P(Able, ToAnswerJustAsItSays) {
  expect<Querying>([](AnySketch& any) { EXPECT_GE(any.query(2), 1); });
  expect<Membership>([&](AnySketch& any) {
    any.contains(keys, flags);
    EXPECT_TRUE(flags[0]);
  });
  expect<Frequency>([](AnySketch& any) { EXPECT_GE(any.count_bounds(2).upper, 3); });
  expect<Cardinality>([](AnySketch& any) { EXPECT_GE(any.distinct().upper, 3); });
  expect<Overlap>([&](AnySketch& any) {
    EXPECT_GE(any.require<Overlap>().estimate_intersection(*filled(), 0.99).upper, 3);
  });
  expect<HeavyHitters>([](AnySketch& any) {
    EXPECT_EQ(any.top(1).items.at(0).key, Key(2).value());
    const TopKeys heavy =
        any.require<HeavyHitters>().above(0.5, HeavyHitters::Avoid::false_negatives);
    EXPECT_EQ(heavy.items.at(0).key, Key(2).value());
  });
  expect<Quantiles>([](AnySketch& any) {
    EXPECT_GE(any.quantile(0.5).upper, 2);
    EXPECT_GE(any.rank(2.5).upper, 0.8);
  });
  expect<Sampling>([](AnySketch& any) { EXPECT_EQ(any.sample().size(), 5); });
  expect<Foreign>([](AnySketch& any) { EXPECT_NE(any.require<Foreign>().exported().size(), 0); });
  expect<Viewable>([](AnySketch& any) {
    const Bytes file = any->to_bytes();
    const View<AnySketch> view(file);
  });
}

TEST_P(Able, ToForetellAMergeWithAnyOther) {
  for (const Variant& variant : contract_variants()) {
    if (variant.kind != GetParam().kind && variant.kind != "hll") continue;
    AnySketch sketch = filled();
    const AnySketch other = variant.make();
    const MergeCheck check = sketch->check_merge(*other);
    if (check.error) {
      EXPECT_TRUE(fails(check.error->code(), check.error->what(), [&] { sketch.merge(other); }));
    } else {
      EXPECT_NO_THROW(sketch.merge(other)) << variant.name;
      EXPECT_TRUE(check.same_shape || variant.name != GetParam().name);
    }
  }
}

/// A kind that is built once from its keys. This is all that a new kind has to write.
class SortedHashes final : public SketchOf<SortedHashes, Membership> {
 public:
  struct Options {
    unsigned bits = 64;
    std::uint64_t seed = default_seed;
    std::pmr::memory_resource* memory = nullptr;
  };
  static const Kind description;

  SortedHashes(const Keys& keys, const Options& options)
      : SketchOf(options.seed, {}), dropped_(64 - options.bits) {
    begin_batch(keys);
    for (std::size_t i = 0; i < keys.size(); ++i) hashes_.push_back(hash_of(keys[i]) >> dropped_);
    std::ranges::sort(hashes_);
  }

  using Membership::query;
  std::uint64_t query(const KeyRef& key) const override {
    return std::ranges::binary_search(hashes_, hash_of(key) >> dropped_) ? 1 : 0;
  }
  void contains(const Keys& keys, std::span<std::uint8_t> found) const override {
    for (std::size_t i = 0; i < keys.size(); ++i) found[i] = query(keys[i]) != 0 ? 1 : 0;
  }
  std::size_t size_bytes() const noexcept override { return 8 * hashes_.size(); }
  void encode(detail::Encoder& /*out*/) const override {}
  std::vector<Property> properties() const override { return {}; }

 private:
  void clear_state() noexcept override { hashes_.clear(); }

  unsigned dropped_;
  Words hashes_;
};

constexpr std::array sorted_hashes_options{
    detail::option<&SortedHashes::Options::bits>("bits", "the bits of a hash")};
const Kind SortedHashes::description = detail::describe<SortedHashes, nullptr>(
    {"sorted-hashes", "SortedHashes", "A set", sorted_hashes_options});

TEST(Abilities, AKindMayBeBuiltFromItsKeysAndLackAdding) {
  const Kind& kind = SortedHashes::description;
  EXPECT_EQ(kind.abilities, (ability_set<Querying, Membership>));
  EXPECT_EQ(default_of(kind, kind.parameters[0]), Value(std::uint64_t{64}));
  AnySketch set = AnySketch::build(kind, Words{3, 5}, {{"bits", 40.0}});
  std::array<std::uint32_t, 4> rows{};
  EXPECT_EQ(set.select(Words{2, 3, 4, 5}, rows), 2);
  EXPECT_EQ(rows[1], 3);
  EXPECT_FAILS(unsupported, "all its keys at once", set.add(7));
  EXPECT_FAILS(unsupported, "cannot be merged", set.merge(set));
}

TEST(Abilities, BuildingCountsACapacityThatIsNotGiven) {
  const Words keys = distinct_keys(500);
  BloomFilter expected({.capacity = 500});
  expected.add(keys);
  EXPECT_EQ(AnySketch::build(find_kind("bloom"), keys)->to_bytes(), expected.to_bytes());
  EXPECT_EQ(AnySketch::build(find_kind("bloom"), keys, {{"capacity", 900.0}}).capacity(), 900);
}

}  // namespace
}  // namespace sketchline::test
