// Every back end's batch hashing against the hash of one key, for every layout of keys.
#include <bit>
#include <limits>
#include <random>

#include "support/checks.h"
#include "support/memory.h"

namespace sketchline::test {
namespace {

void expect_hashes_of(const std::vector<Key>& expected, const Keys& keys) {
  for (const Backend backend : Backend::supported()) {
    const Hasher hasher(0xC0FFEE, backend);
    GuardedPage page;
    std::vector<Hash> spare(keys.size());
    const std::span<Hash> hashes = keys.size() < 100 ? page.place<Hash>(spare) : spare;
    hasher.hash(keys, hashes);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      ASSERT_EQ(hashes[i].bits, hasher.hash(expected[i]).bits)
          << backend.name() << ", row " << i << " of " << keys.size();
    }
  }
}

template <class T>
std::vector<T> awkward_numbers() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{0, 1, Limits::max(), Limits::lowest(), Limits::min()};
  std::mt19937_64 random(1);
  if constexpr (std::floating_point<T>) {
    values.insert(values.end(),
                  {T{-0.0}, Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN(),
                   -Limits::quiet_NaN(), Limits::signaling_NaN(), Limits::denorm_min()});
    for (int exponent = -2; exponent <= 66; ++exponent) {
      for (const T value : {std::ldexp(T{1}, exponent), std::ldexp(T{-1}, exponent),
                            std::ldexp(T{-1.5}, exponent)}) {
        values.insert(values.end(),
                      {value, std::nextafter(value, T{0}), std::nextafter(value, 2 * value)});
      }
    }
  }
  while (values.size() < 3000) {
    const std::uint64_t bits = random();
    T value;
    std::memcpy(&value, &bits, sizeof value);
    values.insert(values.end(),
                  {value, static_cast<T>(static_cast<std::int64_t>(bits) >> (bits % 64))});
  }
  return values;
}

template <class T>
class NumberHashes : public testing::Test {};
using NumberTypes =
    testing::Types<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                   std::uint16_t, std::uint32_t, std::uint64_t, float, double>;
TYPED_TEST_SUITE(NumberHashes, NumberTypes, );

TYPED_TEST(NumberHashes, EqualThoseOfSingleKeys) {
  const auto values = awkward_numbers<TypeParam>();
  expect_hashes_of({values.begin(), values.end()}, Keys::numbers(values));
}

TYPED_TEST(NumberHashes, ReadNothingPastTheBatch) {
  const auto values = awkward_numbers<TypeParam>();
  GuardedPage page;
  for (std::size_t size = 0; size <= 65; ++size) {
    const auto batch = page.place(std::span(values).first(size));
    expect_hashes_of({batch.begin(), batch.end()}, Keys::numbers(batch));
  }
}

TEST(StringHashes, AreTheSameInEveryLayout) {
  std::vector<std::string> strings;
  for (std::size_t i = 0; i < 2500; ++i)
    strings.push_back(std::string(i % 300, 'k') + (i < 300 ? "" : std::to_string(i)));
  std::string bytes;
  std::vector<std::int32_t> offsets{0};
  std::vector<const char*> pointers;
  for (const std::string& text : strings) {
    offsets.push_back(static_cast<std::int32_t>(bytes.append(text).size()));
    pointers.push_back(text.c_str());
  }
  const std::vector<Key> expected(strings.begin(), strings.end());
  expect_hashes_of(expected, strings);
  expect_hashes_of(expected, pointers);
  expect_hashes_of(expected, expected);
  expect_hashes_of(expected, std::vector<std::string_view>(strings.begin(), strings.end()));
  expect_hashes_of(expected, Keys::from_offsets(offsets, bytes));
  expect_hashes_of(expected, Keys::from_offsets(Words(offsets.begin(), offsets.end()), bytes));
  expect_hashes_of({expected.begin() + 1500, expected.end()},
                   Keys::from_offsets(offsets, bytes).slice(1500, 9999));
}

TEST(StringHashes, ReadNothingPastTheBytes) {
  GuardedPage page;
  for (std::size_t width = 1; width <= 65; ++width) {
    for (const std::size_t count : {1, 2, 65}) {
      std::string text;
      for (std::size_t i = 0; i < width * count; ++i) text += static_cast<char>(255 - i % 251);
      const std::span<char> bytes = page.place<char>(text);
      std::vector<std::string_view> views;
      for (std::size_t i = 0; i < count; ++i) views.emplace_back(&bytes[i * width], width);
      expect_hashes_of({views.begin(), views.end()}, Keys::fixed_width(bytes, width));
      expect_hashes_of({views.begin(), views.end()}, views);
    }
  }
}

TEST(ParquetHashes, AreTheSameOnEveryBackEnd) {
  for (const std::size_t width : {4, 8}) {
    Words words = distinct_keys(75);
    for (std::uint64_t& word : words) word >>= 64 - 8 * width;
    const auto hashed = [&](Backend backend) {
      Words hashes(words.size());
      backend.select(kernels::rehash_kernels).xxh64_words(words, width, hashes.data());
      return hashes;
    };
    for (const Backend backend : Backend::supported())
      EXPECT_EQ(hashed(backend), hashed(Backend("reference")));
  }
}

TEST(ChosenHashes, AreTheSameOnEveryBackEnd) {
  Words hashes = distinct_keys(kernels::max_chunk);
  hashes[70] = 0;
  const auto chosen = [&](Backend backend, std::size_t count, unsigned halvings) {
    std::vector<std::uint16_t> places(count);
    places.resize(backend.select(kernels::rehash_kernels)
                      .choose({hashes.data(), count}, halvings, places.data()));
    return places;
  };
  for (const Backend backend : Backend::supported()) {
    for (const std::size_t count : {0, 1, 63, 75, 1024}) {
      for (const unsigned halvings : {0, 1, 5, 33, 63})
        EXPECT_EQ(chosen(backend, count, halvings), chosen(Backend("reference"), count, halvings));
    }
  }
  EXPECT_NEAR(static_cast<double>(chosen({}, 1024, 2).size()), 256, 56);
}

TEST(StringHashes, AreThoseOfXxh3) { EXPECT_EQ(Hasher().hash("").bits, 0x2D06800538D394C2U); }

}  // namespace
}  // namespace sketchline::test
