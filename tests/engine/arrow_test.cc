// Keys from the Arrow C Data Interface.
#include "support/arrow.h"

#include "support/checks.h"

namespace sketchline::test {
namespace {

/// A reservoir keeps the keys in order, and a filter their hashes.
void expect_keys(const Arrow& arrow, const std::vector<Key>& expected) {
  const ArrowKeys keys(arrow.schema, arrow.array);
  EXPECT_EQ(filled<Reservoir>({.capacity = 99}, keys).to_bytes(),
            filled<Reservoir>({.capacity = 99}, expected).to_bytes());
  EXPECT_EQ(filled<BloomFilter>({.capacity = 99}, keys).to_bytes(),
            filled<BloomFilter>({.capacity = 99}, expected).to_bytes());
}

constexpr std::uint8_t third_is_null = 0b11111011;

TEST(Arrow, NumbersKeepTheirValuesOffsetsAndNulls) {
  const std::array<std::int8_t, 4> bytes{9, -1, 9, 3};
  const std::array<float, 2> reals{0.25, 2};
  const Words words{~0ULL};
  expect_keys({"c", 3, {&third_is_null, bytes.data()}, 1}, {-1, 3});
  expect_keys({"C", 2, {nullptr, bytes.data()}}, {9, 255});
  expect_keys({"f", 2, {nullptr, reals.data()}}, {0.25, 2});
  expect_keys({"L", 1, {nullptr, words.data()}}, {~0ULL});
  expect_keys({"n", 5, {}}, {});
  expect_keys({"u", 0, {nullptr, nullptr, nullptr}}, {});
}

TEST(Arrow, StringsOfEveryLayoutAreTheSameKeys) {
  const std::array<std::int32_t, 5> offsets{0, 1, 1, 3, 6};
  const std::array<std::int64_t, 2> large{1, 3};
  expect_keys({"u", 3, {&third_is_null, offsets.data(), "abcdef"}, 1}, {"", "def"});
  expect_keys({"Z", 1, {nullptr, large.data(), "abcdef"}}, {"bc"});
  expect_keys({"w:2", 2, {nullptr, "abcdef"}, 1}, {"cd", "ef"});

  // In the view itself, in a buffer, and null with a wild view.
  std::array<std::uint32_t, 12> views{2, 'h' | 'i' << 8, 0, 0, 13, 0, 0, 2, 99, 0, 99, 99};
  const std::int64_t size = 15;
  const Arrow arrow("vu", 3, {&third_is_null, views.data(), "a longer string", &size});
  expect_keys(arrow, {"hi", "longer string"});
  views[7] = 3;
  EXPECT_FAILS(invalid_argument, "leaves its buffer", ArrowKeys(arrow.schema, arrow.array));
}

TEST(Arrow, ADictionaryGivesItsValuesNotItsIndices) {
  const std::array<std::int16_t, 5> indices{1, 0, -7, 2, 1};
  const std::array<double, 3> reals{0.5, 4, 6};
  Arrow words("w:1", 3, {nullptr, "xyz"});
  Arrow numbers("g", 3, {&third_is_null, reals.data()});
  Arrow arrow("s", 5, {&third_is_null, indices.data()});
  expect_keys(arrow.with_dictionary(words), {"y", "x", "z", "y"});
  expect_keys(arrow.with_dictionary(numbers), {4, 0.5, 4});
  EXPECT_EQ(filled<DDSketch>({}, ArrowKeys(arrow.schema, arrow.array)).max(), 4);
  arrow.buffers[0] = nullptr;
  EXPECT_FAILS(invalid_argument, "outside its dictionary", ArrowKeys(arrow.schema, arrow.array));
}

TEST(Arrow, ALongDictionaryColumnIsHashedRightlyForAnySeed) {
  std::vector<std::int32_t> indices(1000);
  std::vector<std::uint8_t> validity(125, 0xFF);
  std::vector<std::string> expected;
  for (std::size_t row = 0; row < indices.size(); ++row) {
    indices[row] = row % 8 == 0 ? -5 : static_cast<std::int32_t>(row * row % 3);
    validity[row / 8] = 0xFE;
    if (row % 8 != 0) expected.emplace_back(1, "xyz"[indices[row]]);
  }
  Arrow words("w:1", 3, {nullptr, "xyz"});
  Arrow arrow("i", 1000, {validity.data(), indices.data()});
  const ArrowKeys keys(arrow.with_dictionary(words).schema, arrow.array, 7);
  for (const std::uint64_t seed : {7, 8}) {
    EXPECT_EQ(filled<CountMin>({.seed = seed}, keys).to_bytes(),
              filled<CountMin>({.seed = seed}, expected).to_bytes());
  }
}

TEST(Arrow, RefusesOtherTypesAndReleasedArrays) {
  Arrow arrow("b", 1, {nullptr, "x"});
  EXPECT_FAILS(unsupported, "format 'b'", ArrowKeys(arrow.schema, arrow.array));
  arrow.schema.format = "tsu:UTC";
  EXPECT_FAILS(unsupported, "one unit", ArrowKeys(arrow.schema, arrow.array));
  arrow.array.release = nullptr;
  EXPECT_FAILS(invalid_argument, "released", ArrowKeys(arrow.schema, arrow.array));
}

}  // namespace
}  // namespace sketchline::test
