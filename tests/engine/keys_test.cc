// What makes two keys the same, and what a batch may look like.
#include <limits>
#include <set>

#include "support/checks.h"

namespace sketchline::test {
namespace {

using namespace std::string_literals;

std::size_t count_different(const std::vector<Key>& keys) {
  std::set<std::uint64_t> hashes;
  for (const Key& key : keys) hashes.insert(Hasher().hash(key).bits);
  return hashes.size();
}

template <class T>
concept Addable = requires(BloomFilter filter, T keys) { filter.add(keys); };

static_assert(Addable<std::vector<int>> && Addable<std::span<const double>> &&
              Addable<std::string>);
static_assert(!Addable<std::vector<std::uint8_t>> && !Addable<std::vector<char>> &&
                  !Addable<std::span<std::byte>>,
              "a bare range of bytes could be one key or many");
static_assert(!Addable<char> && !Addable<bool> && !Addable<std::nullptr_t> &&
              !Addable<long double>);

// NOLINTBEGIN(modernize-avoid-c-arrays): they are what callers get wrong.
template <class T>
concept HasBytes = requires(T& bytes) { Key::bytes(bytes); };
template <class Sketch, class Text, class Count>
concept TakesWeight = requires(Sketch sketch, Text text, Count count) { sketch.add(text, count); };

static_assert(!std::constructible_from<View<BloomFilter>, Bytes> &&
              std::constructible_from<View<BloomFilter>, Bytes&>);
static_assert(!std::constructible_from<Key, std::string> &&
              !std::convertible_to<decltype(Key::bytes(Bytes())), Key> &&
              std::constructible_from<Key, std::string&>);
static_assert(!Addable<char (&)[16]> && HasBytes<char[16]> && !HasBytes<const char[4]>);
static_assert(!TakesWeight<CountMin, char*, int> && !TakesWeight<TopK, const char*, std::size_t> &&
              !TakesWeight<AnySketch, char*, int> && TakesWeight<CountMin, const char*, Weight> &&
              TakesWeight<CountMin, const char (&)[4], int>);

TEST(Keys, InArraysOfCharAreNeverCutShortOrReadPast) {
  const struct {
    char full[2] = {'a', 'b'};
    char padded[4] = {'a', 'b'};
    char binary[4] = {'a', 0, 'b'};
  } row;
  EXPECT_EQ(count_different({"ab", row.full, row.padded}), 1);
  EXPECT_FAILS(invalid_argument, "std::string_view(array, size)", HyperLogLog().add(row.binary));
}
// NOLINTEND(modernize-avoid-c-arrays)

TEST(Keys, ANullCStringIsNoKey) {
  const char* const nothing = nullptr;
  EXPECT_FAILS(invalid_argument, "null pointer", HyperLogLog().add(nothing));
  const std::vector rows{"a", nothing, "a"};
  EXPECT_THAT(estimates(filled<CountMin>({}, rows), rows), testing::ElementsAre(2, 0, 2));
}

TEST(Keys, KeepTheTemporariesThatTheyAreMadeFrom) {
  const std::string text(40, 'k');
  std::vector<Hash> hashes(2);
  const std::vector<Keys> batches{
      std::vector{text, text},
      Keys(std::array{text, text, text}).slice(1, 2),
      Keys::fixed_width(text + text, 40),
      Keys::from_offsets(std::vector{0, 40, 80}, text + text),
      Keys(std::vector{text, text, text}).with_validity(std::vector<std::uint8_t>{0b101}),
      Hasher(1).hash(std::vector{text, text}, hashes),
  };
  // These would take the memory of any that had been freed.
  const std::vector<std::string> others(50, std::string(40, 'x'));
  for (const Keys& keys : batches) EXPECT_EQ(filled<TopK>({}, keys).estimate(text), 2);
}

TEST(KeyIdentity, NumbersCompareByValue) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_EQ(count_different({std::int8_t{-30}, std::int64_t{-30}, -30.0, -30.0F}), 1);
  EXPECT_EQ(count_different({0, 0U, 0.0, -0.0, -0.0F}), 1);
  EXPECT_EQ(count_different({nan, -nan, std::nanf("7"), std::nan("12345")}), 1);
  EXPECT_EQ(count_different({std::uint64_t{1} << 63, 0x1p63}), 1);
  EXPECT_EQ(count_different({std::numeric_limits<std::int64_t>::min(), -0x1p63}), 1);
}

TEST(KeyIdentity, DifferentNumbersWithTheSameBitsStayApart) {
  EXPECT_EQ(count_different({-1, ~std::uint64_t{0}, 0x1p64, ~0U}), 4);
  EXPECT_EQ(count_different({0.25F, 0.5F, 0.75F, 0, std::bit_cast<std::uint64_t>(0.5)}), 5);
  EXPECT_EQ(count_different({(std::int64_t{1} << 53) + 1, 0x1p53}), 2);
  HyperLogLog counter;
  for (std::uint64_t i = 0; i < 1000; ++i) counter.add((std::uint64_t{1} << 63) + i);
  EXPECT_NEAR(counter.estimate(), 1000, 1);
}

TEST(KeyIdentity, StringsCompareByEveryByte) {
  std::vector<std::string> strings{"", "a\0b"s, "a\0c"s, "a", "\0"s, "42"};
  for (std::size_t length = 1; length <= 65; ++length)
    strings.push_back(std::string(length - 1, '\0') + '\xFF');
  std::vector<Key> keys(strings.begin(), strings.end());
  keys.emplace_back(42);
  EXPECT_EQ(count_different(keys), keys.size());
  const std::array<std::uint8_t, 2> bytes{'a', 'b'};
  EXPECT_EQ(count_different({"ab", Key::bytes(bytes)}), 1);
}

TEST(Keys, NullRowsAreNotKeysAndTheirPointersAreNotRead) {
  const std::vector<const char*> rows{"a", nullptr, "", nullptr};
  const std::vector<std::uint8_t> bitmap{0b1000'0000, 0b10};
  const Keys keys = Keys(rows).with_validity(bitmap, 7);
  CountMin counts;
  counts.add(keys, Words{2, ~std::uint64_t{0}, 3, 100});
  EXPECT_EQ(counts.total(), 5);
  EXPECT_THAT(estimates(counts, keys), testing::ElementsAre(2, 0, 3, 0));
  EXPECT_THAT(estimates(counts, keys.slice(1, 2)), testing::ElementsAre(0, 3));
  EXPECT_TRUE(filled<HyperLogLog>({}, keys.slice(1, 1)).empty());
}

TEST(Keys, RecordOnlyTheKindsThatTheyHold) {
  const std::vector<Key> mixed{1, "one"};
  EXPECT_EQ(to_string(Keys(mixed).kinds()), "numbers and strings");
  EXPECT_EQ(to_string(Keys(mixed).with_validity(std::array<std::uint8_t, 1>{2}).kinds()),
            "strings");
  EXPECT_EQ(to_string(Keys(Words{}).kinds()), "nothing");
  EXPECT_EQ(to_string(Keys::caller_hashes(Words{1}).kinds()), "hashes");
}

TEST(Keys, RefuseLayoutsThatLeaveTheirBuffers) {
  const std::string bytes = "abcde";
  EXPECT_FAILS(invalid_argument, "width 2", Keys::fixed_width(bytes, 2));
  EXPECT_FAILS(invalid_argument, "width 0", Keys::fixed_width(bytes, 0));
  for (const auto& offsets : {std::vector{0, 6}, std::vector{-1, 2}, std::vector{0, 9, 3}}) {
    EXPECT_FAILS(invalid_argument, "offsets", Keys::from_offsets(offsets, bytes));
  }
  EXPECT_FAILS(invalid_argument, "too short",
               Keys(Words(8)).with_validity(std::array<std::uint8_t, 1>{}, 1));
}

TEST(Keys, NeedOneAnswerAndOneWeightEach) {
  CountMin counts;
  Words few(2);
  EXPECT_FAILS(invalid_argument, "3 keys but 2", counts.estimate(Words(3), few));
  EXPECT_FAILS(invalid_argument, "3 keys but 2 weights", counts.add(Words(3), few));
  EXPECT_TRUE(counts.empty());
}

TEST(Hasher, ItsHashesStandForTheKeysUnderOneSeedOnly) {
  const Words keys = distinct_keys(2000);
  const Hasher hasher(5);
  std::vector<Hash> hashes(keys.size());
  const Keys hashed = hasher.hash(keys, hashes);
  const Keys adopted = hasher.adopt(hashes, hashed.kinds());
  const auto bytes = [](std::uint64_t seed, const Keys& batch) {
    return filled<HyperLogLog>({.seed = seed}, batch).to_bytes();
  };
  EXPECT_EQ(bytes(5, hashed), bytes(5, keys));
  EXPECT_EQ(bytes(5, adopted.slice(700, 900)), bytes(5, Keys(keys).slice(700, 900)));
  EXPECT_EQ(bytes(6, hashed), bytes(6, keys));

  BloomFilter other({.capacity = 10, .seed = 6});
  EXPECT_FAILS(incompatible, "another seed", other.add(adopted));
  EXPECT_FAILS(incompatible, "another seed", count_found(other, adopted));
  EXPECT_TRUE(other.empty());
}

}  // namespace
}  // namespace sketchline::test
