// What every kind of sketch promises.
#include <numeric>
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

  /// Enough to turn any sparse form dense.
  static Words many_keys() {
    Words keys(100'000);
    std::iota(keys.begin(), keys.end(), 0);
    return keys;
  }

  const Words stream = bench::zipf_ranks(10'000, 50'000, 0.7, 1);
};

INSTANTIATE_TEST_SUITE_P(All, Contract, testing::ValuesIn(contract_variants()),
                         testing::PrintToStringParamName());

using MergeContract = Contract;

std::vector<Variant> merging_variants() {
  std::vector<Variant> all = contract_variants();
  std::erase_if(all, [](const Variant& variant) { return !variant.merges(); });
  return all;
}

INSTANTIATE_TEST_SUITE_P(All, MergeContract, testing::ValuesIn(merging_variants()),
                         testing::PrintToStringParamName());

TEST(Registry, EveryKindIsUnderContract) {
  for (const Kind* kind : kinds())
    EXPECT_THAT(contract_variants(), testing::Contains(testing::Field(&Variant::kind, kind->name)));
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

TEST_P(Contract, ItsAnswersShowWhatItHolds) {
  EXPECT_NE(answers(with(stream), stream), answers(with(Keys(stream).slice(0, 3)), stream));
}

TEST_P(Contract, AnOutputMayBeLongerThanTheBatchAndKeepsItsRest) {
  AnySketch sketch = with(stream);
  const Keys burst = Keys(stream).slice(0, 5).with_validity(std::array<std::uint8_t, 1>{0b11011});
  std::vector<Hash> hashes(32);
  EXPECT_EQ(sketch->hasher().hash(burst, hashes).size(), 5);
  Words expected = key_answers(sketch, burst);
  expected.resize(32, 7);
  Words counts(32, 7);
  if (sketch.has<Membership>() || sketch.has<Frequency>()) sketch.query(burst, counts);
  EXPECT_EQ(counts, expected);
  std::vector<std::uint8_t> flags(32, 7);
  if (sketch.has<Membership>()) sketch.contains(burst, flags);
  if (sketch.has<Removing>()) sketch.remove(burst, flags);
  if (sketch.has<Deduplicating>()) sketch.require<Deduplicating>().add_if_new(burst, flags);
  if (sketch.has<Multiset>()) sketch.require<Multiset>().add(burst, flags);
  if (sketch.has<Limiting>()) sketch.allow(0, burst, {}, flags);
  EXPECT_THAT(std::span(flags).subspan(5), testing::Each(7));
}

TEST(Registry, WrappersAskTheCallersMemoryBeforeAnyOther) {
  // No system has this much, so it would refuse first if it were asked.
  class Arena final : public std::pmr::memory_resource {
    void* do_allocate(std::size_t /*size*/, std::size_t /*alignment*/) override {
      throw std::length_error("the arena was asked");
    }
    void do_deallocate(void* /*data*/, std::size_t /*size*/, std::size_t /*alignment*/) override {}
    bool do_is_equal(const memory_resource& other) const noexcept override {
      return this == &other;
    }
  } arena;
  Arguments arguments{
      {"of", std::string("count-min")}, {"width", 2e9}, {"depth", 64.0}, {"top", 1.0}};
  EXPECT_THROW(AnySketch("grouped", arguments, 0, {.memory = &arena}), std::length_error);
  arguments["length"] = 10.0;
  EXPECT_THROW(AnySketch("window", arguments, 0, {.memory = &arena}), std::length_error);
}

TEST_P(MergeContract, AModelGivesItsOptionsAndNotTheFormThatItsKeysLedTo) {
  const AnySketch fresh = GetParam().make();
  const AnySketch used = with(many_keys());
  if (!fresh.has<Sharded>() || fresh.has<Foreign>()) GTEST_SKIP() << "no wrapper holds it";
  EXPECT_EQ(SlidingWindow(*used, {.length = 2}).to_bytes(),
            SlidingWindow(*fresh, {.length = 2}).to_bytes());
  if (fresh.has<Membership>() ||
      !(fresh.has<Cardinality>() || fresh.has<HeavyHitters>() || fresh.has<Quantiles>()))
    return;
  EXPECT_EQ(Grouped(*used).to_bytes(), Grouped(*fresh).to_bytes());
  EXPECT_NO_THROW(Grouped(*fresh).merge(Grouped(*AnySketch::from_bytes(used->to_bytes()))));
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
  AnySketch sketch = with(many_keys());
  if (sketch.has<Weighted>()) put(sketch, Words{1}, Words{std::uint64_t{1} << 40});
  sketch->clear();
  EXPECT_EQ(sketch->to_bytes(), GetParam().make()->to_bytes());
  put(sketch, stream);
  EXPECT_EQ(sketch->to_bytes(), with(stream)->to_bytes());
}

TEST_P(Contract, AnIncompatibleMergeIsRefusedAndChangesNothing) {
  AnySketch sketch = with(stream);
  const Bytes before = sketch->to_bytes();
  if (sketch.kind().takes_seed && !answering(sketch).has<Quantiles>() && !sketch.has<Sampling>() &&
      sketch.has<Merging>()) {
    EXPECT_FAILS(incompatible, "different seeds", sketch.merge(GetParam().make({}, 1)));
  }
  // Another system's sketch converts its keys to one type, or refuses them.
  if (!sketch.has<Foreign>() && sketch.has<Merging>()) {
    EXPECT_FAILS(incompatible, "strings", sketch.merge(with(std::vector{"42"})));
  }
  EXPECT_FAILS(incompatible, "different kinds",
               sketch.merge(AnySketch(GetParam().kind == "hll" ? "count-min" : "hll", {})));
  EXPECT_EQ(sketch->to_bytes(), before);
}

TEST_P(Contract, RefusesQuestionsAboutAKindOfKeyThatItNeverHeld) {
  Words answer(1);
  const AnySketch sketch = with(stream);
  if (!sketch.has<Foreign>()) {
    EXPECT_FAILS(incompatible, "holds only numbers", sketch.query(std::vector{"42"}, answer));
  } else if (sketch.has<Membership>()) {
    EXPECT_THROW(sketch.query(std::vector{"42"}, answer), Error);
  }
}

TEST_P(Contract, TakesItsStateFromTheCallersMemoryAndQueriesTakeNone) {
  WatchedMemory memory;
  {
    const AnySketch sketch = with(stream, {.memory = &memory});
    EXPECT_EQ(memory.in_use, sketch->size_bytes());
    const std::size_t allocations = memory.allocations;
    answers(sketch, stream);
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
  EXPECT_EQ(copy->to_bytes(), with(stream)->to_bytes());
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
  if (!GetParam().has<Weighted>()) {
    EXPECT_FAILS(unsupported, "no weights", put(sketch, Words{1}, Words{1}));
    return;
  }
  put(sketch, Words{1, 2}, Words{5, ~std::uint64_t{0} - 6});
  const Bytes before = sketch->to_bytes();
  EXPECT_FAILS(overflow, "2^64 - 1", put(sketch, Words{3, 4}));
  EXPECT_FAILS(overflow, "2^64 - 1", sketch.merge(sketch));
  EXPECT_EQ(sketch->to_bytes(), before);
}

TEST_P(MergeContract, AMergeWithoutMemorySucceedsOrChangesNothing) {
  WatchedMemory memory;
  AnySketch sketch = with(Words{1, 2}, {.memory = &memory});
  AnySketch other = with(stream);
  if (other.has<Weighted>()) put(other, Words{1}, Words{std::uint64_t{1} << 40});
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
  const Variant variant = *rc::gen::suchThat(
      rc::gen::elementOf(merging_variants()),
      [](const Variant& some) { return some.has<Querying>() && !some.has<Foreign>(); });
  AnySketch sketch = variant.make({}, *rc::gen::arbitrary<std::uint64_t>());
  AnySketch other = sketch;
  put(sketch, first);
  put(other, second);
  sketch.merge(AnySketch::from_bytes(other->to_bytes()));
  std::vector<std::string> all = first;
  all.insert(all.end(), second.begin(), second.end());
  const Words results = key_answers(AnySketch::from_bytes(sketch->to_bytes()), all);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto count = static_cast<std::uint64_t>(std::count(all.begin(), all.end(), all[i]));
    RC_ASSERT(results.at(i) >= (sketch.has<Frequency>() ? count : 1));
  }
}

TEST(Merges, OfManySmallSketchesRebuildTheLargeOneOnlyAsItDoubles) {
  for (const char* kind : {"hll", "exaloglog", "top-k", "reservoir", "ddsketch"}) {
    WatchedMemory memory;
    AnySketch large(kind, {}, default_seed, {.memory = &memory});
    AnySketch whole(kind, {});
    // The sparse counters end up full, and then get keys that they hold.
    for (int key = 0; key < 4000; ++key) {
      AnySketch small(kind, {});
      small.add(key % 3072);
      whole.add(key % 3072);
      large.merge(small);
    }
    EXPECT_LT(memory.allocations, 60) << kind;
    EXPECT_EQ(large->to_bytes(), whole->to_bytes()) << kind;
  }
}

}  // namespace
}  // namespace sketchline::test
