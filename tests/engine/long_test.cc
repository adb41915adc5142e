// A filter too large for 32-bit indices, with a billion keys. It needs 1.5 GB.
#include <numeric>

#include "support/checks.h"

namespace sketchline::test {
namespace {

TEST(Long, ABillionKeysInAFilterOfMoreThan2To33Bits) {
  constexpr std::uint64_t key_count = 1'000'000'000;
  const BloomFilter::Options options{.capacity = key_count, .fpr = 0.01};
  Bytes memory(InPlace<BloomFilter>::bytes_needed(options));
  InPlace<BloomFilter> filter(options, memory);
  ASSERT_GT(filter->bits(), std::uint64_t{1} << 33);
  Words keys(1'000'000);
  const auto keys_from = [&](std::uint64_t first) -> const Words& {
    std::iota(keys.begin(), keys.end(), first);
    return keys;
  };
  for (std::uint64_t first = 0; first < key_count; first += keys.size())
    filter->add(keys_from(first));

  const std::span<const std::byte> file = std::move(filter).seal();
  const View<BloomFilter> view(file);
  for (std::uint64_t first = 0; first < key_count; first += keys.size())
    ASSERT_EQ(count_found(*view, keys_from(first)), keys.size());
  EXPECT_LE(count_found(*view, keys_from(key_count)), most_plausible(10'000));
  EXPECT_TRUE(covers(view->bounds(0.9999), key_count));

  std::array<double, 8> set_bits{};
  const auto table = file.subspan(64, view->size_bytes());
  for (std::size_t i = 0; i < table.size(); ++i)
    set_bits[8 * i / table.size()] += std::popcount(static_cast<unsigned>(table[i]));
  for (const double eighth : set_bits)
    EXPECT_NEAR(eighth / std::accumulate(set_bits.begin(), set_bits.end(), 0.0), 0.125, 1e-4);
}

}  // namespace
}  // namespace sketchline::test
