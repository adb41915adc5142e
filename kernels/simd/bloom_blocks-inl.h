// One block of a blocked filter: eight lanes, in each of which a pattern selects one cell.
#if defined(SKETCHLINE_SIMD_BLOOM_BLOCKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SKETCHLINE_SIMD_BLOOM_BLOCKS_INL_H
#undef SKETCHLINE_SIMD_BLOOM_BLOCKS_INL_H
#else
#define SKETCHLINE_SIMD_BLOOM_BLOCKS_INL_H
#endif

#include <algorithm>
#include <array>

#include "simd/words-inl.h"
#include "sketchline/kernels/bloom.h"

HWY_BEFORE_NAMESPACE();
namespace sketchline::kernels::HWY_NAMESPACE::blocked {

/// The low half of a hash.
using Pattern = std::uint32_t;

/// A cell is a bit, or a counter of 4 bits that stays at 15 once it gets there.
template <class Lane, int CellBits>
struct Block {
  using Tag = hn::CappedTag<Lane, bloom_block_probes>;
  using Lanes = hn::Vec<Tag>;

  /// The lowest bit of the cell that `pattern` selects, in the vector of lanes from `first` on.
  HWY_INLINE static Lanes ones_of(Pattern pattern, std::size_t first) {
    const Tag d;
    // The upper half of a 64-bit lane is multiplied by zero, and stays zero.
    const hn::Repartition<Pattern, Tag> halves;
    alignas(64) static constexpr auto multipliers = [] {
      std::array<Lane, bloom_block_probes> widened{};
      std::copy(bloom_lane_multipliers.begin(), bloom_lane_multipliers.end(), widened.begin());
      return widened;
    }();
    const auto products =
        Mul(Set(halves, pattern), hn::BitCast(halves, hn::Load(d, &multipliers[first])));
    const Lanes bit = hn::BitCast(d, ShiftRight<sizeof(Lane) == 4 ? 27 : 26>(products));
    return hn::Shl(Set(d, 1), CellBits == 1 ? bit : And(bit, Set(d, 60)));
  }

  HWY_INLINE static Lanes cells_of(Lanes ones) {
    return CellBits == 1 ? ones : hn::Sub(ShiftLeft<CellBits>(ones), ones);
  }

  /// Replaces each vector of lanes by `change(lanes, ones)`.
  template <class Change>
  HWY_INLINE void update(Pattern pattern, Change change) {
    const Tag d;
    for (std::size_t first = 0; first < bloom_block_probes; first += hn::Lanes(d)) {
      StoreU(change(LoadU(d, lanes() + first), ones_of(pattern, first)), d, lanes() + first);
    }
  }

  HWY_INLINE static Lanes unless_saturated(Lanes old, Lanes ones) {
    return hn::IfThenZeroElse(hn::Eq(hn::AndNot(old, cells_of(ones)), hn::Zero(Tag())), ones);
  }

  HWY_INLINE void set(Pattern pattern) {
    update(pattern, [](Lanes old, Lanes ones) HWY_ATTR {
      return CellBits == 1 ? hn::Or(old, ones) : Add(old, unless_saturated(old, ones));
    });
  }

  /// The block must have the pattern.
  HWY_INLINE void unset(Pattern pattern) {
    update(pattern, [](Lanes old, Lanes ones)
                        HWY_ATTR { return hn::Sub(old, unless_saturated(old, ones)); });
  }

  /// All true if no cell of `pattern` is zero.
  HWY_INLINE hn::Mask<Tag> test(Pattern pattern) const {
    const Tag d;
    if constexpr (CellBits != 1) {
      auto empty = hn::FirstN(d, 0);
      for (std::size_t first = 0; first < bloom_block_probes; first += hn::Lanes(d)) {
        empty = hn::Or(
            empty,
            hn::Eq(And(LoadU(d, lanes() + first), cells_of(ones_of(pattern, first))), hn::Zero(d)));
      }
      return hn::Not(empty);
    } else if constexpr (hn::MaxLanes(Tag()) == bloom_block_probes && !HWY_HAVE_SCALABLE) {
      return hn::TestBit(LoadU(d, lanes()), ones_of(pattern, 0));
    } else {
      auto missing = hn::AndNot(LoadU(d, lanes()), ones_of(pattern, 0));
      for (std::size_t first = hn::Lanes(d); first < bloom_block_probes; first += hn::Lanes(d)) {
        missing = hn::Or(missing, hn::AndNot(LoadU(d, lanes() + first), ones_of(pattern, first)));
      }
      return hn::Eq(missing, hn::Zero(d));
    }
  }

  HWY_INLINE bool has(Pattern pattern) const { return hn::AllTrue(Tag(), test(pattern)); }

  HWY_INLINE static Word cells_in_use(Word lane) {
    if constexpr (CellBits != 1)
      lane = (lane | lane >> 1 | lane >> 2 | lane >> 3) & 0x1111111111111111;
    return hwy::PopCount(lane);
  }

  /// Calls `use(word, bits)` with the pattern's bits in each word of the block.
  template <class Use>
  HWY_INLINE static void for_each_word_of(Pattern pattern, Use use) {
    const Tag d;
    alignas(64) std::array<Lane, bloom_block_probes> ones;
    for (std::size_t first = 0; first < bloom_block_probes; first += hn::Lanes(d))
      hn::Store(ones_of(pattern, first), d, &ones[first]);
    HWY_UNROLL(8)
    for (std::size_t word = 0; word < sizeof(Lane); ++word)
      use(word, load<Word>(ones.data(), word));
  }

  /// Like `has`, beside threads that set bits.
  HWY_INLINE bool has_shared(Pattern pattern) const {
    Word missing = 0;
    for_each_word_of(pattern, [&](std::size_t word, Word bits) HWY_ATTR {
      missing |= bits & ~shared<Word>(this, word).load(std::memory_order_relaxed);
    });
    return missing == 0;
  }

  HWY_INLINE Lane* lanes() { return reinterpret_cast<Lane*>(bytes.data()); }
  HWY_INLINE const Lane* lanes() const { return reinterpret_cast<const Lane*>(bytes.data()); }
  HWY_INLINE Word lane(std::size_t index) const { return load<Lane>(bytes.data(), index); }

  /// Bytes, because a table that is only read may lie at any address.
  std::array<std::byte, bloom_block_probes * sizeof(Lane)> bytes;
};

using NarrowBlock = Block<std::uint32_t, 1>;
using WideBlock = Block<Word, 1>;
using CountingBlock = Block<Word, 4>;

}  // namespace sketchline::kernels::HWY_NAMESPACE::blocked
HWY_AFTER_NAMESPACE();

#endif
