// Hashing words as Parquet does, and choosing a share of hashes.
#include "simd/targets.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "sketchline/kernels/hash.h"

#define HWY_TARGET_INCLUDE "simd/rehash.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if SKETCHLINE_VECTOR_TARGET
#include "simd/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sketchline::kernels::HWY_NAMESPACE {
namespace {

template <std::size_t Width>
HWY_INLINE Words xxh64_vector(Words words) {
  const WordsTag d;
  const auto times = [d](Words some, Word prime) HWY_ATTR { return Mul(some, Set(d, prime)); };
  const Words start = Set(d, XXH_PRIME64_5 + Width);
  if constexpr (Width == 8) {
    words = times(hn::RotateRight<64 - 31>(times(words, XXH_PRIME64_2)), XXH_PRIME64_1);
    words = Add(times(hn::RotateRight<64 - 27>(Xor(start, words)), XXH_PRIME64_1),
                Set(d, XXH_PRIME64_4));
  } else {
    words = Xor(start, times(words, XXH_PRIME64_1));
    words = Add(times(hn::RotateRight<64 - 23>(words), XXH_PRIME64_2), Set(d, XXH_PRIME64_3));
  }
  return xor_shift<32>(
      times(xor_shift<29>(times(xor_shift<33>(words), XXH_PRIME64_2)), XXH_PRIME64_3));
}

void xxh64_words(Hashes words, std::size_t width, Word* out) {
  const WordsTag d;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= words.size(); i += hn::Lanes(d)) {
    const Words some = LoadU(d, &words[i]);
    StoreU(width == 8 ? xxh64_vector<8>(some) : xxh64_vector<4>(some), d, out + i);
  }
  for (; i < words.size(); ++i) out[i] = XXH64(&words[i], width, 0);
}

constexpr std::size_t choice_run = 64;

/// False only if none of a run is chosen. It needs no masks, which are slow to gather.
HWY_INLINE bool may_choose(const Word* run, Word low_bits) {
  const LineTag<std::uint32_t> d;
  const auto* const halves = reinterpret_cast<const std::uint32_t*>(run);
  const auto tested = Set(d, static_cast<std::uint32_t>(low_bits));
  auto least = tested;
  HWY_UNROLL(16)
  for (std::size_t i = 0; i < 2 * choice_run; i += hn::Lanes(d)) {
    const auto some = LoadU(d, halves + i);
    least = hn::Min(least, And(Xor(some, hn::Shuffle2301(some)), tested));
  }
  return !hn::AllFalse(d, hn::Eq(least, hn::Zero(d)));
}

std::size_t choose(Hashes hashes, unsigned halvings, std::uint16_t* places) {
  const Word low_bits = (Word{1} << halvings) - 1;
  std::size_t count = 0;
  for (std::size_t first = 0; first < hashes.size(); first += choice_run) {
    const std::size_t size = std::min(choice_run, hashes.size() - first);
    if (size == choice_run && HWY_LIKELY(!may_choose(&hashes[first], low_bits))) continue;
    for_each_match(
        &hashes[first], size,
        [&](auto d, auto words) HWY_ATTR {
          return hn::Eq(And(Xor(words, ShiftRight<32>(words)), Set(d, low_bits)), hn::Zero(d));
        },
        [&](std::size_t i) HWY_ATTR { places[count++] = static_cast<std::uint16_t>(first + i); });
  }
  return count;
}

}  // namespace

constexpr RehashKernels rehash_kernels{xxh64_words, choose};

}  // namespace sketchline::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
SKETCHLINE_EXPORT(rehash_kernels);
#endif
