// The kernels of a Bloom filter with counters.
#include "simd/targets.h"

#define HWY_TARGET_INCLUDE "simd/bloom_counting.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if SKETCHLINE_VECTOR_TARGET
#include "simd/bloom_blocked-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sketchline::kernels::HWY_NAMESPACE {
namespace {

void unite_counters(std::span<Word> words, const Word* other) {
  const LineTag<std::uint8_t> d;
  combine_lines(
      reinterpret_cast<std::uint8_t*>(words.data()), reinterpret_cast<const std::uint8_t*>(other),
      words.size_bytes(), [&](auto a, auto b) HWY_ATTR {
        const auto low = Set(d, 0x0F);
        const auto highs = hn::SaturatedAdd(hn::AndNot(low, a), hn::AndNot(low, b));
        return hn::Or(hn::AndNot(low, highs), hn::Min(Add(And(a, low), And(b, low)), low));
      });
}

BloomFill fill(const void* table, std::uint32_t /*lane_bits*/, Range blocks) {
  return blocked::fill<blocked::CountingBlock>(table, blocks);
}

}  // namespace

constexpr BloomKernels counting_bloom_kernels{blocked::select<blocked::CountingBlock>,
                                              unite_counters, nullptr, fill};

}  // namespace sketchline::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
SKETCHLINE_EXPORT(counting_bloom_kernels);
#endif
