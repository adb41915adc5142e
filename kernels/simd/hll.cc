// HyperLogLog kernels.
#include "simd/targets.h"

#include <algorithm>
#include <array>

#include "sketchline/kernels/hll.h"

#define HWY_TARGET_INCLUDE "simd/hll.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if SKETCHLINE_VECTOR_TARGET
#include "simd/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sketchline::kernels::HWY_NAMESPACE {
namespace {

// Once every register has reached `floor`, only a hash that ends in that many zeros can raise one.
void add(std::uint8_t* registers, unsigned precision, unsigned floor, Hashes hashes) {
  for_each_with_zeros(hashes, floor,
                      [=](Word hash) HWY_ATTR { hll_raise(registers, precision, hash); });
}

void add_shared(std::uint8_t* registers, unsigned precision, unsigned floor, Hashes hashes) {
  for_each_with_zeros(hashes, floor,
                      [=](Word hash) HWY_ATTR { hll_raise_shared(registers, precision, hash); });
}

HWY_INLINE bool bucket_has(const std::uint32_t* bucket, std::uint32_t value) {
  const LineTag<std::uint32_t> d;
  auto matches = hn::Eq(LoadU(d, bucket), Set(d, value));
  for (std::size_t slot = hn::Lanes(d); slot < hll_bucket_slots; slot += hn::Lanes(d)) {
    matches = hn::Or(matches, hn::Eq(LoadU(d, bucket + slot), Set(d, value)));
  }
  return !hn::AllFalse(d, matches);
}

HWY_INLINE std::size_t slots_taken(const std::uint32_t* bucket) {
  const LineTag<std::uint32_t> d;
  std::size_t taken = 0;
  for (std::size_t slot = 0; slot < hll_bucket_slots; slot += hn::Lanes(d)) {
    taken += hn::CountTrue(d, hn::Ne(LoadU(d, bucket + slot), hn::Zero(d)));
  }
  return taken;
}

// A stream that stays sparse is nearly all repeats. Comparing a whole bucket finds them without
// the mispredicted branches of probing slot by slot.
SparseProgress add_sparse(std::span<std::uint32_t> slots, std::size_t room, Hashes hashes) {
  const std::size_t wrap = slots.size() - 1;
  std::size_t added = 0;
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    const Word index = hashes[i] >> (64 - hll_coupon_precision);
    const auto coupon =
        static_cast<std::uint32_t>(index << 6 | hll_rank(hashes[i], hll_coupon_precision));
    for (Word first = index * hll_bucket_slots;; first += hll_bucket_slots) {
      std::uint32_t* const bucket = &slots[first & wrap];
      if (HWY_LIKELY(bucket_has(bucket, coupon))) break;
      const std::size_t taken = slots_taken(bucket);
      if (taken == hll_bucket_slots) continue;
      if (added == room) return {i, added};
      bucket[taken] = coupon;
      ++added;
      break;
    }
  }
  return {hashes.size(), added};
}

/// Calls `run` with the widest tag that divides `count` registers, of which there are at least 16.
template <class Run>
HWY_INLINE auto with_tag_for(std::size_t count, Run run) {
  return count >= 64 ? run(LineTag<std::uint8_t>()) : run(hn::CappedTag<std::uint8_t, 16>());
}

void merge(std::span<std::uint8_t> registers, const std::uint8_t* other) {
  with_tag_for(registers.size(), [=](auto d) HWY_ATTR {
    HWY_UNROLL(4)
    for (std::size_t i = 0, count = registers.size(); i < count; i += hn::Lanes(d)) {
      StoreU(hn::Max(LoadU(d, &registers[i]), LoadU(d, other + i)), d, &registers[i]);
    }
  });
}

struct Extremes {
  unsigned least;
  unsigned most;
};

Extremes extremes(std::span<const std::uint8_t> registers) {
  return with_tag_for(registers.size(), [=](auto d) HWY_ATTR {
    auto least = LoadU(d, registers.data());
    auto most = least;
    for (std::size_t i = 0; i < registers.size(); i += hn::Lanes(d)) {
      least = hn::Min(least, LoadU(d, &registers[i]));
      most = hn::Max(most, LoadU(d, &registers[i]));
    }
    // Highway 1.0 reduces 16-bit lanes but not bytes.
    const hn::Repartition<std::uint16_t, decltype(d)> pairs;
    const auto low = Set(pairs, 0xFF);
    const auto least_pairs = hn::BitCast(pairs, least);
    const auto most_pairs = hn::BitCast(pairs, most);
    return Extremes{hn::GetLane(hn::MinOfLanes(
                        pairs, hn::Min(And(least_pairs, low), ShiftRight<8>(least_pairs)))),
                    hn::GetLane(hn::MaxOfLanes(
                        pairs, hn::Max(And(most_pairs, low), ShiftRight<8>(most_pairs))))};
  });
}

unsigned smallest(std::span<const std::uint8_t> registers) { return extremes(registers).least; }

using RankWeights = std::array<std::uint8_t, 16>;

/// The sum of `weights[rank ^ base]`, where ranks that give an index over 15 weigh nothing.
Word weigh(std::span<const std::uint8_t> registers, unsigned base, const RankWeights& weights) {
  return with_tag_for(registers.size(), [&](auto d) HWY_ATTR {
    const hn::Repartition<Word, decltype(d)> sums;
    const auto table = hn::LoadDup128(d, weights.data());
    const auto offset = Set(d, static_cast<std::uint8_t>(base));
    auto total = hn::Zero(sums);
    HWY_UNROLL(4)
    for (std::size_t i = 0, count = registers.size(); i < count; i += hn::Lanes(d)) {
      const auto index = hn::Min(Xor(LoadU(d, &registers[i]), offset), Set(d, 15));
      total = Add(total, hn::SumsOf8(hn::TableLookupBytes(table, index)));
    }
    return hn::GetLane(hn::SumOfLanes(sums, total));
  });
}

// Ranks span about 20 values, so a pass for each octave in use beats a histogram many times over.
HllSummary summarise(std::span<const std::uint8_t> registers, unsigned precision) {
  alignas(16) static constexpr RankWeights halving{128, 64, 32, 16, 8, 4, 2, 1};
  alignas(16) static constexpr RankWeights only_base{1};
  const auto [least, most] = extremes(registers);
  HllSummary summary;
  if (least == 0) summary.empty = weigh(registers, 0, only_base);
  if (most == hll_max_rank(precision)) summary.saturated = weigh(registers, most, only_base);
  for (unsigned octave = least / 8; octave <= most / 8; ++octave) {
    summary.octaves[octave] = weigh(registers, 8 * octave, halving);
  }
  return summary;
}

}  // namespace

constexpr HllKernels hll_kernels{add, add_sparse, merge, smallest, summarise, add_shared};

}  // namespace sketchline::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
SKETCHLINE_EXPORT(hll_kernels);
#endif
