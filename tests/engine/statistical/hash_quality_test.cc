// Structured keys must behave as random ones do.
#include <functional>

#include "support/checks.h"

namespace sketchline::test {
namespace {

TEST(HashQuality, EveryInputBitFlipsEveryOutputBitHalfTheTime) {
  constexpr std::size_t trials = 20'000;
  const Hasher hasher;
  for (const bool counting : {false, true}) {
    for (unsigned input = 0; input < 64; ++input) {
      std::array<double, 64> flips{};
      for (std::uint64_t i = 0; i < trials; ++i) {
        // A counter that skips the flipped bit, so that no pair of keys is tried twice.
        const std::uint64_t low = i & ((std::uint64_t{1} << input) - 1);
        const std::uint64_t key = counting ? (i - low) * 2 + low : bench::scramble(i);
        const std::uint64_t change =
            hasher.hash(key).bits ^ hasher.hash(key ^ std::uint64_t{1} << input).bits;
        for (unsigned output = 0; output < 64; ++output)
          flips[output] += static_cast<double>(change >> output & 1);
      }
      // Five deviations, because there are 8,192 pairs of bits.
      for (const double count : flips)
        ASSERT_NEAR(count, trials / 2.0, 5 * std::sqrt(trials / 4.0)) << input << " " << counting;
    }
  }
}

/// `keys` are different. The first tenth are added, and the rest looked up.
void expect_random_behaviour(const Keys& keys) {
  const std::size_t added = keys.size() / 10;
  const auto absent = static_cast<double>(keys.size() - added);
  for (const double fpr : {1e-2, 1e-4}) {
    const auto filter = filled<BloomFilter>({.capacity = added, .fpr = fpr}, keys.slice(0, added));
    const double expected = filter.current_fpr() * absent;
    EXPECT_NEAR(static_cast<double>(count_found(filter, keys.slice(added, keys.size()))), expected,
                4 * std::sqrt(expected));
    EXPECT_NEAR(filter.current_fpr() / fpr, 0.94, 0.08);
  }
  double squares = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const double estimate =
        filled<HyperLogLog>({.precision = 12, .seed = seed}, keys.slice(0, added)).estimate();
    squares += std::pow((estimate / static_cast<double>(added) - 1) / (1.04 / 64), 2);
  }
  EXPECT_NEAR(squares, 40, 4 * std::sqrt(2 * 40));
}

TEST(HashQuality, StructuredNumbersErrAsRandomOnesDo) {
  const std::vector<std::function<std::uint64_t(std::uint64_t)>> patterns{
      [](std::uint64_t i) { return i; },
      [](std::uint64_t i) { return i << 32; },
      [](std::uint64_t i) { return i << 44; },
      [](std::uint64_t i) { return i * 4096; },
      [](std::uint64_t i) { return i * 0x8000001; },
      [](std::uint64_t i) { return 0x0A000001 + i / 200 * 256 + i % 200; }};
  for (const auto& pattern : patterns) {
    SCOPED_TRACE(pattern(1000));
    Words keys(1'000'000);
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = pattern(i);
    expect_random_behaviour(Keys::caller_hashes(keys));
  }
  std::vector<double> reals(1'000'000);
  for (std::size_t i = 0; i < reals.size(); ++i) reals[i] = -static_cast<double>(i) / 8;
  expect_random_behaviour(reals);
}

TEST(HashQuality, NumberedNamesErrAsRandomOnesDo) {
  std::vector<std::string> names(1'000'000);
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = "user" + std::to_string(i);
  expect_random_behaviour(names);
}

}  // namespace
}  // namespace sketchline::test
