// The blocked Bloom filter: per segment, one block, and one bit in each of its eight lanes.
//
// A batch takes two passes. The first finds blocks and bit patterns, vectorised across keys. The
// second applies them, vectorised across one block: two keys in one vector could share a block and
// lose each other's bits.
#if defined(SKETCHLINE_SIMD_BLOOM_BLOCKED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SKETCHLINE_SIMD_BLOOM_BLOCKED_INL_H
#undef SKETCHLINE_SIMD_BLOOM_BLOCKED_INL_H
#else
#define SKETCHLINE_SIMD_BLOOM_BLOCKED_INL_H
#endif

#include <algorithm>
#include <array>
#include <type_traits>

#include "simd/bloom_blocks-inl.h"
#include "simd/prefetch-inl.h"
#include "simd/words-inl.h"
#include "sketchline/kernels/bloom.h"

HWY_BEFORE_NAMESPACE();
namespace sketchline::kernels::HWY_NAMESPACE::blocked {

template <class Cells>
HWY_INLINE void prefetch_block(const void* block, bool may_straddle) {
  prefetch(block);
  if (may_straddle) prefetch(static_cast<const char*>(block) + sizeof(Cells) - 1);
}

/// Keeps the offsets in a stretch of bytes, puts their hashes into `kept`, and returns how many.
inline HWY_NOINLINE std::size_t keep_offsets(std::span<Word> offsets, Word begin, Word length,
                                             const Word* hashes, Word* kept) {
  std::size_t count = 0;
  for_each_match(
      offsets.data(), offsets.size(),
      [&](auto d, auto offset)
          HWY_ATTR { return hn::Lt(hn::Sub(offset, Set(d, begin)), Set(d, length)); },
      [&](std::size_t i) {
        offsets[count] = offsets[i];
        kept[count++] = hashes[i];
      });
  return count;
}

/// Where the keys of a chunk fall in one segment.
template <class Cells>
class Probes {
 public:
  /// Locates `hashes` in the given segment. They must have been remixed once for each earlier one.
  HWY_INLINE Probes(const BloomShape& shape, std::uint32_t segment, Hashes hashes)
      : hashes_(hashes.data()), count_(hashes.size()), ahead_(lookahead(shape.lines() * 64, 1)) {
    const Word blocks = shape.segment_blocks;
    first_byte_ = segment * blocks * sizeof(Cells);
    for_each_word(hashes.size(), [&](auto d, std::size_t i) HWY_ATTR {
      StoreU(ShiftLeft<sizeof(Cells) == 32 ? 5 : 6>(pick(LoadU(d, &hashes[i]), Set(d, blocks))), d,
             &offsets_[i]);
    });
  }

  /// Drops the probes that fall outside `lines`. The hashes that are left go into `kept`.
  HWY_INLINE void keep_within(Range lines, Word* kept) {
    const Word begin = 64 * lines.begin - first_byte_;  // It may wrap around, and so may offsets.
    count_ = keep_offsets({offsets_.data(), count_}, begin, 64 * (lines.end - lines.begin), hashes_,
                          kept);
    hashes_ = kept;
  }

  /// Calls `visit(i, block, pattern)` for each probe, in order.
  template <class Table, class Visit>
  HWY_INLINE void visit(Table* table, Visit visit) const {
    using Byte = std::conditional_t<std::is_const_v<Table>, const char, char>;
    using Target = std::conditional_t<std::is_const_v<Table>, const Cells, Cells>;
    Byte* const segment = static_cast<Byte*>(table) + first_byte_;
    const Word* const hashes = hashes_;
    const bool straddles = !is_line_aligned(table);
    visit_all(
        count_, ahead_,
        [&](std::size_t i) HWY_ATTR { prefetch_block<Cells>(segment + offsets_[i], straddles); },
        [&](std::size_t i) HWY_ATTR {
          visit(i, *reinterpret_cast<Target*>(segment + offsets_[i]),
                static_cast<Pattern>(hashes[i]));
        });
  }

 private:
  alignas(64) std::array<Word, max_chunk> offsets_;
  const Word* hashes_;
  std::size_t count_;
  std::size_t ahead_;
  Word first_byte_;
};

using Chunk = std::array<Word, max_chunk>;

inline HWY_NOINLINE Hashes remix_all(Hashes hashes, Chunk& out) {
  for_each_word(hashes.size(), [&](auto d, std::size_t i) HWY_ATTR {
    StoreU(remix(d, LoadU(d, &hashes[i])), d, &out[i]);
  });
  return {out.data(), hashes.size()};
}

/// Calls `use(probes)` for each segment from `first` on; `hashes` are those for that segment.
template <class Cells, class Use>
HWY_INLINE void for_each_segment(const BloomShape& shape, std::uint32_t first, Hashes hashes,
                                 Use use) {
  alignas(64) Chunk remixed;
  for (std::uint32_t segment = first; segment < shape.segments; ++segment) {
    if (segment != first) hashes = remix_all(hashes, remixed);
    Probes<Cells> probes(shape, segment, hashes);
    use(probes);
  }
}

/// The calls for one key. `Segments` is 0 if only the shape knows it.
template <class Cells, std::uint32_t Segments>
struct OneKey {
  /// Calls `visit(block, pattern)` for each of the key's blocks.
  template <class Target, class Visit>
  HWY_INLINE static void visit_blocks(const BloomShape& shape, Target* segment, Word hash,
                                      Visit visit) {
    const Word blocks = shape.segment_blocks;
    for (std::uint32_t left = Segments != 0 ? Segments : shape.segments; left != 0;
         --left, segment += blocks) {
      visit(segment[pick(hash, blocks)], static_cast<Pattern>(hash));
      hash = remix(WordTag{}, hash);
    }
  }

  static void add(const BloomShape& shape, void* table, Word hash) {
    visit_blocks(shape, static_cast<Cells*>(table), hash,
                 [](Cells& block, Pattern pattern) HWY_ATTR { block.set(pattern); });
  }

  static bool contains(const BloomShape& shape, const void* table, Word hash) {
    bool found = true;
    visit_blocks(shape, static_cast<const Cells*>(table), hash,
                 [&](const Cells& block, Pattern pattern)
                     HWY_ATTR { found &= block.has(pattern); });
    return found;
  }

  static bool remove(const BloomShape& shape, void* table, Word hash) {
    if (!contains(shape, table, hash)) return false;
    visit_blocks(shape, static_cast<Cells*>(table), hash,
                 [](Cells& block, Pattern pattern) HWY_ATTR { block.unset(pattern); });
    return true;
  }

  static void prefetch_each(const BloomShape& shape, const void* table, Hashes hashes) {
    for (const Word hash : hashes) {
      visit_blocks(shape, static_cast<const Cells*>(table), hash,
                   [&](const Cells& block, Pattern)
                       HWY_ATTR { prefetch_block<Cells>(&block, !is_line_aligned(table)); });
    }
  }
};

template <class Cells>
struct Batch {
  HWY_NOINLINE static void set_all(const Probes<Cells>& probes, void* table) {
    probes.visit(table,
                 [](std::size_t, Cells& block, Pattern pattern) HWY_ATTR { block.set(pattern); });
  }

  // Stores each key's mask as it comes, and turns the masks into 1 or 0 a vector at a time.
  HWY_INLINE static void test_all(const Probes<Cells>& probes, const void* table,
                                  std::span<std::uint8_t> found) {
    const typename Cells::Tag lanes;
    probes.visit(table, [&, out = found.data()](std::size_t i, const Cells& block, Pattern pattern)
                            HWY_ATTR { hn::StoreMaskBits(lanes, block.test(pattern), out + i); });
    const auto all = static_cast<std::uint8_t>((1U << hn::Lanes(lanes)) - 1);
    const hn::CappedTag<std::uint8_t, 32> d;
    std::size_t i = 0;
    for (; i + hn::Lanes(d) <= found.size(); i += hn::Lanes(d)) {
      StoreU(hn::IfThenElseZero(hn::Eq(LoadU(d, &found[i]), Set(d, all)), Set(d, 1)), d, &found[i]);
    }
    for (; i < found.size(); ++i) found[i] = found[i] == all ? 1 : 0;
  }

  static void add(const BloomShape& shape, void* table, Hashes hashes) {
    for_each_segment<Cells>(shape, 0, hashes,
                            [=](const Probes<Cells>& probes) HWY_ATTR { set_all(probes, table); });
  }

  static void add_within(const BloomShape& shape, void* table, Hashes hashes, Range lines) {
    for_each_segment<Cells>(shape, 0, hashes, [=](Probes<Cells>& probes) HWY_ATTR {
      Chunk kept;
      probes.keep_within(lines, kept.data());
      set_all(probes, table);
    });
  }

  static void add_if_new(const BloomShape& shape, void* table, Hashes hashes,
                         std::uint8_t* is_new) {
    std::fill_n(is_new, hashes.size(), 0);
    for_each_segment<Cells>(shape, 0, hashes, [=](const Probes<Cells>& probes) HWY_ATTR {
      probes.visit(table, [is_new](std::size_t i, Cells& block, Pattern pattern) HWY_ATTR {
        is_new[i] |= static_cast<std::uint8_t>(!block.has(pattern));
        block.set(pattern);
      });
    });
  }

  // Nearly every absent key fails its first block, so only the survivors go on to the others.
  static void contains(const BloomShape& shape, const void* table, Hashes hashes,
                       std::uint8_t* found) {
    test_all(Probes<Cells>(shape, 0, hashes), table, {found, hashes.size()});
    if (shape.segments == 1) return;

    std::array<std::uint16_t, max_chunk> rows;
    alignas(64) Chunk survivors;
    std::size_t count = 0;
    HWY_UNROLL(4)
    for (std::size_t row = 0, size = hashes.size(); row < size; ++row) {
      rows[count] = static_cast<std::uint16_t>(row);
      survivors[count] = hashes[row];
      count += found[row];
    }
    for_each_segment<Cells>(shape, 1, remix_all({survivors.data(), count}, survivors),
                            [&](const Probes<Cells>& probes) HWY_ATTR {
                              probes.visit(table, [&, found](std::size_t i, const Cells& block,
                                                             Pattern pattern) HWY_ATTR {
                                found[rows[i]] &= static_cast<std::uint8_t>(block.has(pattern));
                              });
                            });
  }
};

template <class Cells, class One, class Many = Batch<Cells>>
constexpr BloomOps ops{One::add,
                       One::contains,
                       Many::add,
                       Many::add_within,
                       Many::add_if_new,
                       Many::contains,
                       std::is_same_v<Cells, CountingBlock> ? One::remove : nullptr,
                       One::prefetch_each};

template <class Cells>
const BloomOps& select(const BloomShape& shape) {
  if (shape.segments == 1) return ops<Cells, OneKey<Cells, 1>>;
  return shape.segments == 2 ? ops<Cells, OneKey<Cells, 2>> : ops<Cells, OneKey<Cells, 0>>;
}

template <class Cells>
BloomFill fill(const void* table, Range blocks) {
  BloomFill result;
  for (std::size_t i = blocks.begin; i < blocks.end; ++i) {
    Word patterns = 1;
    HWY_UNROLL(8)
    for (std::size_t index = 0; index < bloom_block_probes; ++index) {
      const Word lane = static_cast<const Cells*>(table)[i].lane(index);
      result.set_bits += Cells::cells_in_use(lane);
      patterns *= Cells::cells_in_use(lane);
    }
    result.patterns += patterns;
  }
  return result;
}

}  // namespace sketchline::kernels::HWY_NAMESPACE::blocked
HWY_AFTER_NAMESPACE();

#endif
