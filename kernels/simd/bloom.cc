// Bloom filter kernels: the choice of layout, and the operations on whole tables.
#include "simd/targets.h"

#include "sketchline/kernels/bloom.h"

#define HWY_TARGET_INCLUDE "simd/bloom.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if SKETCHLINE_VECTOR_TARGET
#include "simd/bloom_blocked-inl.h"
#include "simd/bloom_classic-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sketchline::kernels::HWY_NAMESPACE {
namespace {

const BloomOps& select(const BloomShape& shape) {
  if (!shape.blocked()) return classic::ops;
  return shape.lane_bits == 32 ? blocked::select<blocked::NarrowBlock>(shape)
                               : blocked::select<blocked::WideBlock>(shape);
}

void unite(std::span<Word> words, const Word* other) {
  combine_lines(words.data(), other, words.size(),
                [](Words a, Words b) HWY_ATTR { return hn::Or(a, b); });
}

void intersect(std::span<Word> words, const Word* other) {
  combine_lines(words.data(), other, words.size(),
                [](Words a, Words b) HWY_ATTR { return And(a, b); });
}

BloomFill fill(const void* table, std::uint32_t lane_bits, Range blocks) {
  return lane_bits == 32 ? blocked::fill<blocked::NarrowBlock>(table, blocks)
                         : blocked::fill<blocked::WideBlock>(table, blocks);
}

}  // namespace

constexpr BloomKernels bloom_kernels{select, unite, intersect, fill};

}  // namespace sketchline::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
SKETCHLINE_EXPORT(bloom_kernels);
#endif
