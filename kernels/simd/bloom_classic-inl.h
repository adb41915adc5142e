// The classic Bloom filter: each probe takes one bit anywhere in the table.
#if defined(SKETCHLINE_SIMD_BLOOM_CLASSIC_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SKETCHLINE_SIMD_BLOOM_CLASSIC_INL_H
#undef SKETCHLINE_SIMD_BLOOM_CLASSIC_INL_H
#else
#define SKETCHLINE_SIMD_BLOOM_CLASSIC_INL_H
#endif

#include <algorithm>
#include <array>

#include "simd/prefetch-inl.h"
#include "simd/words-inl.h"
#include "sketchline/kernels/bloom.h"

HWY_BEFORE_NAMESPACE();
namespace sketchline::kernels::HWY_NAMESPACE::classic {

/// `pick` for a count of any size, by long multiplication.
template <class D, class V>
HWY_INLINE V pick_wide(D d, V word, Word count) {
  const V count_high = Set(d, count >> 32);
  const V lower = scale(word, Set(d, count));
  const V middle = Add(mul_halves(word, count_high), And(lower, Set(d, 0xFFFFFFFF)));
  return Add(Add(mul_halves(ShiftRight<32>(word), count_high), ShiftRight<32>(lower)),
             ShiftRight<32>(middle));
}

/// Calls `visit(key, word, mask)` for each probe of each key, in the order of the keys.
template <class W, class Visit>
HWY_INLINE void visit_probes(const BloomShape& shape, W* words, Hashes hashes, Visit visit) {
  const std::size_t probes = shape.probes;
  alignas(64) std::array<Word, 2 * max_chunk> bits;
  const std::size_t stride = bits.size() / probes / 8 * 8;
  for (std::size_t first = 0; first < hashes.size(); first += stride) {
    const std::size_t count = std::min(stride, hashes.size() - first);
    for_each_word(count, [&](auto d, std::size_t i) HWY_ATTR {
      auto hash = LoadU(d, &hashes[first + i]);
      for (std::size_t probe = 0; probe < probes; ++probe, hash = remix(d, hash)) {
        StoreU(pick_wide(d, hash, shape.bits), d, &bits[probe * stride + i]);
      }
    });
    const auto each_probe = [&](std::size_t i, auto use) HWY_ATTR {
      for (std::size_t probe = 0; probe < probes; ++probe) use(bits[probe * stride + i]);
    };
    visit_all(
        count, lookahead(shape.bits / 8, probes),
        [&](std::size_t i)
            HWY_ATTR { each_probe(i, [&](Word bit) HWY_ATTR { prefetch(words + bit / 64); }); },
        [&](std::size_t i) HWY_ATTR {
          each_probe(i, [&](Word bit) HWY_ATTR {
            visit(first + i, words + bit / 64, Word{1} << (bit % 64));
          });
        });
  }
}

inline void add(const BloomShape& shape, void* table, Hashes hashes) {
  visit_probes(shape, static_cast<Word*>(table), hashes,
               [](std::size_t, Word* word, Word mask) { *word |= mask; });
}

inline void add_within(const BloomShape& shape, void* table, Hashes hashes, Range lines) {
  const Word* const begin = static_cast<Word*>(table) + 8 * lines.begin;
  const Word* const end = static_cast<Word*>(table) + 8 * lines.end;
  visit_probes(shape, static_cast<Word*>(table), hashes, [=](std::size_t, Word* word, Word mask) {
    if (word >= begin && word < end) *word |= mask;
  });
}

inline void add_if_new(const BloomShape& shape, void* table, Hashes hashes, std::uint8_t* is_new) {
  std::fill_n(is_new, hashes.size(), 0);
  visit_probes(shape, static_cast<Word*>(table), hashes,
               [is_new](std::size_t key, Word* word, Word mask) {
                 is_new[key] |= static_cast<std::uint8_t>((*word & mask) == 0);
                 *word |= mask;
               });
}

inline void contains(const BloomShape& shape, const void* table, Hashes hashes,
                     std::uint8_t* found) {
  std::fill_n(found, hashes.size(), 1);
  visit_probes(shape, static_cast<const Word*>(table), hashes,
               [found](std::size_t key, const Word* word, Word mask) {
                 found[key] &= static_cast<std::uint8_t>((load<Word>(word, 0) & mask) != 0);
               });
}

inline void add_one(const BloomShape& shape, void* table, Word hash) {
  add(shape, table, {&hash, 1});
}

inline bool contains_one(const BloomShape& shape, const void* table, Word hash) {
  std::uint8_t found = 0;
  contains(shape, table, {&hash, 1}, &found);
  return found != 0;
}

inline void prefetch_keys(const BloomShape& shape, const void* table, Hashes hashes) {
  visit_probes(shape, static_cast<const Word*>(table), hashes,
               [](std::size_t, const Word* word, Word) HWY_ATTR { prefetch(word); });
}

inline constexpr BloomOps ops{add_one,    contains_one, add,     add_within,
                              add_if_new, contains,     nullptr, prefetch_keys};

}  // namespace sketchline::kernels::HWY_NAMESPACE::classic
HWY_AFTER_NAMESPACE();

#endif
