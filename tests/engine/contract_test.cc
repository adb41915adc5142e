// What every kind of sketch promises.
#include <random>
#include <set>

#include "support/checks.h"
#include "support/memory.h"
#include "support/properties.h"
#include "support/samples.h"

namespace sketchline::test {
namespace {

class Contract : public testing::TestWithParam<Variant> {
 protected:
  static AnySketch with(const Keys& keys, const Runtime& runtime = {}) {
    AnySketch sketch = GetParam().make(runtime);
    put(sketch, keys);
    return sketch;
  }

  const Words stream = bench::zipf_ranks(10'000, 50'000, 0.7, 1);
};

INSTANTIATE_TEST_SUITE_P(All, Contract, testing::ValuesIn(variants()),
                         testing::PrintToStringParamName());

using MergeContract = Contract;

std::vector<Variant> merging_variants() {
  std::vector<Variant> all = variants();
  std::erase_if(all, [](const Variant& variant) { return !variant.merges(); });
  return all;
}

INSTANTIATE_TEST_SUITE_P(All, MergeContract, testing::ValuesIn(merging_variants()),
                         testing::PrintToStringParamName());

TEST(Registry, EveryKindIsUnderContract) {
  std::set<std::string_view> tested;
  for (const Variant& variant : variants()) tested.insert(find_kind(variant.kind).name);
  // It takes no keys without groups, so it has tests of its own.
  tested.insert(Grouped::description.name);
  // Nor do these take keys of every kind.
  for (const Variant& variant : foreign_variants()) tested.insert(find_kind(variant.kind).name);
  EXPECT_EQ(tested.size(), kinds().size());
}

TEST(Registry, NamesWhatIsWrongWithARequest) {
  EXPECT_FAILS(invalid_argument, "the kinds are bloom", AnySketch("blom", {}));
  EXPECT_FAILS(invalid_argument, "no parameter 'fpr'", AnySketch("hll", {{"fpr", 0.1}}));
  EXPECT_FAILS(invalid_argument, "whole number", AnySketch("bloom", {{"capacity", -1.0}}));
  EXPECT_FAILS(invalid_argument, "must be a number", AnySketch("bloom", {{"capacity", true}}));
  EXPECT_FAILS(invalid_argument, "one of conservative, plain",
               AnySketch("count-min", {{"update", 1.0}}));
  EXPECT_FAILS(invalid_argument, "precision", AnySketch("hll", {{"precision", 0x1p32 + 14}}));
  Words one(1);
  EXPECT_FAILS(unsupported, "no weights", AnySketch("hll", {}).add(one, one));
  EXPECT_FAILS(unsupported, "about a key", AnySketch("hll", {}).query(one, one));
  EXPECT_FAILS(unsupported, "distinct", AnySketch("count-min", {}).distinct());
}

TEST_P(Contract, BatchCutsDoNotChangeTheBytes) {
  std::mt19937_64 random(2);
  AnySketch sketch = GetParam().make();
  for (std::size_t first = 0, size = 0; first < stream.size(); first += size) {
    size = random() % (random() % 2 == 0 ? 10 : 1500);
    put(sketch, Keys(stream).slice(first, size));
  }
  EXPECT_EQ(sketch->to_bytes(), with(stream)->to_bytes());
}

TEST_P(MergeContract, ShuffledMergesOfTenPartsAgreeOrRepeat) {
  const bool commutes = GetParam().ignores_order || GetParam().is_bare_table();
  for (const std::size_t part_size : {1, 30, 1000}) {
    std::vector<AnySketch> parts;
    for (std::size_t part = 0; part < 10; ++part)
      parts.push_back(with(Keys(stream).slice(part * part_size, part_size)));
    std::set<Bytes> outcomes;
    if (GetParam().ignores_order)
      outcomes.insert(with(Keys(stream).slice(0, 10 * part_size))->to_bytes());
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
      if (commutes) std::shuffle(parts.begin(), parts.end(), std::mt19937_64(seed));
      AnySketch merged = GetParam().make();
      for (const AnySketch& part : parts) merged.merge(part);
      outcomes.insert(merged->to_bytes());
    }
    EXPECT_EQ(outcomes.size(), 1);
  }
}

TEST_P(MergeContract, MergingWithItselfIsMergingWithACopy) {
  for (const std::size_t size : {2, 10'000}) {
    AnySketch sketch = with(Keys(stream).slice(0, size));
    AnySketch expected = sketch;
    expected.merge(sketch);
    sketch.merge(sketch);
    EXPECT_EQ(sketch->to_bytes(), expected->to_bytes());
  }
}

TEST_P(Contract, ALoadedSketchCarriesOnAsTheOriginal) {
  for (const std::size_t size : {0, 3, 5000}) {
    AnySketch sketch = with(Keys(stream).slice(0, size));
    AnySketch loaded = AnySketch::from_bytes(sketch->to_bytes());
    EXPECT_EQ(loaded->to_bytes(), sketch->to_bytes());
    EXPECT_EQ(answers(loaded, stream), answers(sketch, stream));
    // Saving a t-digest sorts its waiting values in early, which moves its later centroids.
    if (GetParam().kind == "t-digest") continue;
    put(sketch, stream);
    put(loaded, stream);
    EXPECT_EQ(loaded->to_bytes(), sketch->to_bytes());
  }
}

TEST_P(Contract, ClearingGivesANewSketch) {
  AnySketch sketch = with(distinct_keys(100'000));
  if (sketch.abilities().weights) sketch.add(Words{1}, Words{std::uint64_t{1} << 40});
  sketch->clear();
  EXPECT_EQ(sketch->to_bytes(), GetParam().make()->to_bytes());
  put(sketch, stream);
  EXPECT_EQ(sketch->to_bytes(), with(stream)->to_bytes());
}

TEST_P(Contract, AnIncompatibleMergeIsRefusedAndChangesNothing) {
  AnySketch sketch = with(stream);
  const Bytes before = sketch->to_bytes();
  if (!GetParam().abilities().any_seed) {
    EXPECT_FAILS(incompatible, "different seeds", sketch.merge(GetParam().make({}, 1)));
  }
  EXPECT_FAILS(incompatible, "strings", sketch.merge(with(std::vector{"42"})));
  EXPECT_FAILS(incompatible, "different kinds",
               sketch.merge(AnySketch(GetParam().kind == "hll" ? "count-min" : "hll", {})));
  EXPECT_EQ(sketch->to_bytes(), before);
}

TEST_P(Contract, RefusesQuestionsAboutAKindOfKeyThatItNeverHeld) {
  Words answer(1);
  EXPECT_FAILS(incompatible, "holds only numbers", with(stream).query(std::vector{"42"}, answer));
}

TEST_P(Contract, TakesItsStateFromTheCallersMemoryAndQueriesTakeNone) {
  WatchedMemory memory;
  {
    const AnySketch sketch = with(stream, {.memory = &memory});
    EXPECT_EQ(memory.in_use, sketch->size_bytes());
    const std::size_t allocations = memory.allocations;
    answers(sketch, stream);
    if (sketch.abilities().distinct) sketch.distinct();
    EXPECT_EQ(memory.allocations, allocations);
  }
  EXPECT_EQ(memory.in_use, 0);
}

TEST_P(Contract, ACopyOwesNothingToTheMemoryOfItsSource) {
  WatchedMemory memory;
  AnySketch copy = GetParam().make();
  {
    const AnySketch source = with(stream, {.memory = &memory});
    copy = source;
  }
  EXPECT_EQ(memory.in_use, 0);
  put(copy, stream);
  AnySketch expected = with(stream);
  put(expected, stream);
  EXPECT_EQ(copy->to_bytes(), expected->to_bytes());
}

TEST_P(Contract, AnAddWithoutMemoryLeavesAValidSketch) {
  for (const std::size_t size : {0, 100, 2000}) {
    WatchedMemory memory;
    AnySketch sketch = with(Keys(stream).slice(0, size), {.memory = &memory});
    memory.refuse = true;
    fails(ErrorCode::out_of_memory, "", [&] { put(sketch, distinct_keys(5000)); });
    memory.refuse = false;
    put(sketch, stream);
    EXPECT_EQ(AnySketch::from_bytes(sketch->to_bytes())->to_bytes(), sketch->to_bytes());
  }
}

TEST_P(Contract, RefusesWeightsOrATotalPast64Bits) {
  if (GetParam().kind == "rate-limiter") GTEST_SKIP() << "it refuses such weights by design";
  AnySketch sketch = GetParam().make();
  if (!GetParam().abilities().weights) {
    EXPECT_FAILS(unsupported, "no weights", sketch.add(Words{1}, Words{1}));
    return;
  }
  sketch.add(Words{1, 2}, Words{5, ~std::uint64_t{0} - 6});
  const Bytes before = sketch->to_bytes();
  EXPECT_FAILS(overflow, "2^64 - 1", sketch.add(Words{3, 4}));
  EXPECT_FAILS(overflow, "2^64 - 1", sketch.merge(sketch));
  EXPECT_EQ(sketch->to_bytes(), before);
}

TEST_P(MergeContract, AMergeWithoutMemorySucceedsOrChangesNothing) {
  WatchedMemory memory;
  AnySketch sketch = with(Words{1, 2}, {.memory = &memory});
  AnySketch other = with(stream);
  if (other.abilities().weights) other.add(Words{1}, Words{std::uint64_t{1} << 40});
  AnySketch expected = sketch;
  memory.refuse = true;
  if (!fails(ErrorCode::out_of_memory, "cannot allocate", [&] { sketch.merge(other); })) {
    memory.refuse = false;
    expected.merge(other);
  }
  EXPECT_EQ(sketch->to_bytes(), expected->to_bytes());
}

RC_GTEST_PROP(SafeErrors, NoAnswerIsTooLowAfterMergingAndLoading,
              (const std::vector<std::string>& first, const std::vector<std::string>& second)) {
  const Variant variant = *rc::gen::suchThat(rc::gen::elementOf(merging_variants()),
                                             std::mem_fn(&Variant::takes_strings));
  AnySketch sketch = variant.make({}, *rc::gen::arbitrary<std::uint64_t>());
  AnySketch other = sketch;
  put(sketch, first);
  put(other, second);
  sketch.merge(AnySketch::from_bytes(other->to_bytes()));
  std::vector<std::string> all = first;
  all.insert(all.end(), second.begin(), second.end());
  const Words results = answers(AnySketch::from_bytes(sketch->to_bytes()), all);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto count = static_cast<std::uint64_t>(std::count(all.begin(), all.end(), all[i]));
    RC_ASSERT(results[i] >= (sketch.abilities().frequency ? count : 1));
  }
}

}  // namespace
}  // namespace sketchline::test
