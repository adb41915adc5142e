// Views, sketches in the caller's memory, the forms of a lookup, and hashing ahead.
#include <random>

#include "support/checks.h"
#include "support/memory.h"
#include "support/variants.h"

namespace sketchline::test {
namespace {

template <class Some>
std::vector<Variant> variants_with() {
  std::vector<Variant> all = variants();
  std::erase_if(all, [&](const Variant& variant) { return !variant.has<Some>(); });
  return all;
}

class Views : public testing::TestWithParam<Variant> {};
INSTANTIATE_TEST_SUITE_P(All, Views, testing::ValuesIn(variants_with<Viewable>()),
                         testing::PrintToStringParamName());

void expect_same_answers(const AnySketch& view, const AnySketch& sketch, const Words& keys) {
  EXPECT_EQ(answers(view, keys), answers(sketch, keys));
  EXPECT_EQ(view->to_bytes(), sketch->to_bytes());
  if (sketch.has<Cardinality>()) {
    EXPECT_EQ(view.distinct().estimate, sketch.distinct().estimate);
    EXPECT_EQ(view.distinct().upper, sketch.distinct().upper);
  }
  AnySketch copy = view;
  AnySketch expected = sketch;
  copy.add(keys);
  copy.merge(view);
  expected.add(keys);
  expected.merge(sketch);
  EXPECT_EQ(copy->to_bytes(), expected->to_bytes());
}

TEST_P(Views, AnswerAsTheSketchDoesAtEveryAlignment) {
  const Words asked = distinct_keys(400);
  for (const std::size_t count : {0, 200, 20'000}) {
    AnySketch sketch = GetParam().make();
    sketch.add(distinct_keys(count, 200));
    const Bytes file = sketch->to_bytes();
    for (const std::size_t shift : {0, 1, 2, 4, 39}) {
      Bytes shifted(shift);
      shifted.insert(shifted.end(), file.begin(), file.end());
      for (const Backend backend : Backend::supported()) {
        expect_same_answers(
            *View<AnySketch>(std::span(shifted).subspan(shift), {.backend = backend}), sketch,
            asked);
      }
    }
  }
}

TEST_P(Views, CheckTheChecksumUnlessToldNotToAndThenStayInBounds) {
  AnySketch sketch = GetParam().make();
  sketch.add(distinct_keys(5000));
  const Bytes file = sketch->to_bytes();
  const Words asked = distinct_keys(100);
  GuardedPage page;
  std::mt19937_64 random(1);
  int opened = 0;
  for (int round = 0; round < 200; ++round) {
    const std::span<std::byte> bytes = page.place<std::byte>(file);
    bytes[random() % (round % 2 == 0 ? 64 : bytes.size())] ^=
        static_cast<std::byte>(1 + random() % 255);
    EXPECT_FAILS(damaged, "", View<AnySketch>{bytes});
    fails(ErrorCode::damaged, "", [&] {
      const View<AnySketch> view(bytes, {.verify_checksum = false});
      ++opened;
      view->properties();
      if (view->has<Cardinality>()) view->distinct();
      answers(*view, asked);
    });
  }
  EXPECT_GT(opened, 20);
}

TEST(View, ReadsTheCallersBytesAndNoCopy) {
  Bytes file = filled<BloomFilter>({.capacity = 100}, Words{1}).to_bytes();
  const View<BloomFilter> filter(file);
  EXPECT_FALSE(filter->contains(2));
  std::fill(file.begin() + 64, file.end(), std::byte{0xFF});
  EXPECT_TRUE(filter->contains(2));

  file = filled<HyperLogLog>({}, distinct_keys(50'000)).to_bytes();
  const View<HyperLogLog> counter(file);
  std::fill(file.begin() + 64, file.end(), std::byte{0});
  EXPECT_EQ(counter->estimate(), 0);
}

TEST(View, KeepsAMappedFileThatIsReplaced) {
  const Folder folder;
  filled<CountMin>({}, Words{7, 7}).save(folder / "counts");
  const auto counts = View<CountMin>::map(folder / "counts");
  TopK().save(folder / "counts");
  EXPECT_EQ(counts->estimate(7), 2);
  EXPECT_FAILS(incompatible, "not count-min", View<CountMin>::map(folder / "counts"));
  EXPECT_FAILS(unsupported, "in place", View<AnySketch>::map(folder / "counts"));
}

template <class Concrete>
void expect_sealed_file(const typename Concrete::Options& options) {
  const Words keys = distinct_keys(20'000);
  Bytes memory(InPlace<Concrete>::bytes_needed(options));
  EXPECT_FAILS(out_of_memory, "needs",
               InPlace<Concrete>(options, std::span(memory).first(memory.size() - 1)));
  InPlace<Concrete> sketch(options, memory);
  sketch->add(keys);
  EXPECT_NE(memory, Bytes(memory.size()));
  const std::span<std::byte> file = std::move(sketch).seal();
  EXPECT_EQ(file.data(), memory.data());
  EXPECT_EQ(Bytes(file.begin(), file.end()), filled<Concrete>(options, keys).to_bytes());
}

TEST(InPlace, LeavesTheSketchsFileInTheCallersMemory) {
  expect_sealed_file<BloomFilter>({.capacity = 20'000});
  expect_sealed_file<CountMin>({.bytes = 10'000});
  expect_sealed_file<HyperLogLog>({});
}

TEST(InPlace, RefusesToGrow) {
  Bytes memory(4096);
  InPlace<CountMin> counts({.width = 8}, memory);
  counts->add(1, UINT32_MAX);
  EXPECT_FAILS(out_of_memory, "cannot grow", counts->add(1));
  EXPECT_EQ(counts->total(), UINT32_MAX);
}

class Lookups : public testing::TestWithParam<Variant> {};
INSTANTIATE_TEST_SUITE_P(All, Lookups, testing::ValuesIn(variants_with<Membership>()),
                         testing::PrintToStringParamName());

TEST_P(Lookups, GiveOneAnswerAsBytesBitsAndRows) {
  AnySketch filter = GetParam().make();
  const Words all = bench::zipf_ranks(2051, 1000, 0.5, 1);
  put(filter, Keys(all).slice(0, 200));
  const std::vector<std::uint8_t> validity(all.begin(), all.end());
  GuardedPage page;
  for (const std::size_t size : {0, 1, 7, 8, 9, 1024, 2051}) {
    const Keys keys = Keys(all).slice(0, size).with_validity(validity);
    const Words expected = key_answers(filter, keys);
    std::vector<std::uint8_t> bits((size + 7) / 8);
    std::vector<std::uint32_t> rows;
    for (std::uint32_t row = 0; row < size; ++row) {
      if (expected[row] != 0) rows.push_back(row);
      bits[row / 8] |= static_cast<std::uint8_t>(expected[row] << (row % 8));
    }
    const auto found = page.place<std::uint8_t>(std::vector<std::uint8_t>(size, 7));
    filter.contains(keys, found);
    EXPECT_EQ(Words(found.begin(), found.end()), expected);
    const auto bitmap = page.place<std::uint8_t>(std::vector<std::uint8_t>(bits.size(), 0xFF));
    filter.contains_bitmap(keys, bitmap);
    EXPECT_THAT(bits, testing::ElementsAreArray(bitmap));
    const auto selected = page.place<std::uint32_t>(std::vector<std::uint32_t>(size));
    EXPECT_THAT(rows, testing::ElementsAreArray(selected.first(filter.select(keys, selected))));
  }
  EXPECT_FAILS(invalid_argument, "bits", filter.contains_bitmap(all, {}));
  EXPECT_FAILS(invalid_argument, "rows", filter.select(all, {}));
}

template <class Concrete>
Concrete filled_in_steps(typename Concrete::Options options) {
  const Words keys = distinct_keys(5000);
  Concrete sketch(options);
  for (const std::uint64_t key : keys) {
    const HashedKey hashed = sketch.hasher().prepare(key);
    sketch.prefetch(hashed);
    sketch.add(hashed);
  }
  sketch.prefetch(keys);
  EXPECT_EQ(sketch.to_bytes(), filled<Concrete>(options, keys).to_bytes());
  EXPECT_FAILS(incompatible, "another seed", sketch.add(Hasher(1).prepare(5)));
  return sketch;
}

TEST(Steps, HashPrefetchAndApplyGiveThePlainResult) {
  const HashedKey first = Hasher().prepare(distinct_keys(1).front());
  EXPECT_TRUE(filled_in_steps<BloomFilter>({.capacity = 5000}).contains(first));
  EXPECT_TRUE(filled_in_steps<BloomFilter>({.bits = 5000, .probes = 3}).contains(first));
  filled_in_steps<HyperLogLog>({});
  auto counts = filled_in_steps<CountMin>({});
  counts.add(first, std::uint64_t{1} << 40);
  EXPECT_EQ(counts.estimate(first), (std::uint64_t{1} << 40) + 1);
}

}  // namespace
}  // namespace sketchline::test
