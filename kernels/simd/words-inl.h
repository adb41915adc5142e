// Arithmetic on 64-bit words that reads the same for one word and for a vector of them, so that
// single-key calls, batches and the tails of batches share one statement of each layout.
#if defined(SKETCHLINE_SIMD_WORDS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SKETCHLINE_SIMD_WORDS_INL_H
#undef SKETCHLINE_SIMD_WORDS_INL_H
#else
#define SKETCHLINE_SIMD_WORDS_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "sketchline/kernels/chunk.h"
#include "sketchline/kernels/key_hash.h"
#include "sketchline/kernels/memory.h"

HWY_BEFORE_NAMESPACE();
namespace sketchline::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using hn::Add, hn::And, hn::LoadU, hn::Mul, hn::Set, hn::ShiftLeft, hn::ShiftRight, hn::StoreU,
    hn::Xor;

/// No vector is longer than a cache line, so whole lines never leave a remainder.
template <class T>
using LineTag = hn::CappedTag<T, 64 / sizeof(T)>;

using WordsTag = LineTag<std::uint64_t>;
using Words = hn::Vec<WordsTag>;

/// Selects a general-purpose register, which beats a one-lane vector.
struct WordTag {};
using Word = std::uint64_t;

// NOLINTBEGIN(readability-identifier-naming): these overload Highway's operations.
HWY_INLINE Word Set(WordTag /*tag*/, Word value) { return value; }
HWY_INLINE Word LoadU(WordTag /*tag*/, const Word* from) { return *from; }
HWY_INLINE void StoreU(Word value, WordTag /*tag*/, Word* to) { *to = value; }
HWY_INLINE Word Add(Word a, Word b) { return a + b; }
HWY_INLINE Word And(Word a, Word b) { return a & b; }
HWY_INLINE Word Mul(Word a, Word b) { return a * b; }
HWY_INLINE Word Xor(Word a, Word b) { return a ^ b; }
template <int Bits>
HWY_INLINE Word ShiftLeft(Word word) {
  return word << Bits;
}
template <int Bits>
HWY_INLINE Word ShiftRight(Word word) {
  return word >> Bits;
}
// NOLINTEND(readability-identifier-naming)

/// The product of the low 32 bits of each side.
HWY_INLINE Word mul_halves(Word a, Word b) { return (a & 0xFFFFFFFF) * (b & 0xFFFFFFFF); }
HWY_INLINE Words mul_halves(Words a, Words b) {
  const hn::Repartition<std::uint32_t, WordsTag> halves;
  return hn::MulEven(hn::BitCast(halves, a), hn::BitCast(halves, b));
}

/// Reads `word` as a fraction of 2^64 and multiplies it by `count`, which is below 2^32.
/// The result has its whole part in the upper half and its fraction in the lower.
template <class V>
HWY_INLINE V scale(V word, V count) {
  return Add(mul_halves(ShiftRight<32>(word), count), ShiftRight<32>(mul_halves(word, count)));
}

/// The whole part of `scale`.
HWY_INLINE Words pick(Words word, Words count) { return ShiftRight<32>(scale(word, count)); }
HWY_INLINE Word pick(Word word, Word count) {
  return static_cast<Word>((static_cast<__uint128_t>(word) * count) >> 64);
}

template <int Bits, class V>
HWY_INLINE V xor_shift(V word) {
  return Xor(word, ShiftRight<Bits>(word));
}

/// The next word in the sequence that starts at a key's hash: fresh bits for one more probe.
template <class D, class V>
HWY_INLINE V remix(D d, V word) {
  return xor_shift<32>(Mul(word, Set(d, remix_multiplier)));
}

/// Calls `step(tag, i)` on whole vectors, and then on the remaining words one at a time.
template <class Step>
HWY_INLINE void for_each_word(std::size_t count, Step step) {
  const WordsTag d;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) step(d, i);
  for (; i < count; ++i) step(WordTag{}, i);
}

/// Calls `use(i)`, in order, for each value that `test(tag, vector)` passes.
template <class T, class Test, class Use>
HWY_INLINE void for_each_match(const T* values, std::size_t count, Test test, Use use) {
  // Through a bitmap, because Compress is slow in Highway 1.0 and CompressStore is slow on Zen 4.
  const LineTag<T> d;
  const auto matches_at = [&](auto tag, std::size_t i) HWY_ATTR {
    std::array<std::uint8_t, 8> bytes{};
    hn::StoreMaskBits(tag, test(tag, LoadU(tag, values + i)), bytes.data());
    return hn::MaxLanes(tag) <= 8 ? Word{bytes[0]} : std::bit_cast<Word>(bytes);
  };
  for (std::size_t first = 0; first < count; first += 64) {
    Word matches = 0;
    if (first + 64 <= count) {
      HWY_UNROLL(32)
      for (std::size_t i = 0; i < 64; i += hn::Lanes(d)) matches |= matches_at(d, first + i) << i;
    } else {
      std::size_t i = 0;
      for (; first + i + hn::Lanes(d) <= count; i += hn::Lanes(d))
        matches |= matches_at(d, first + i) << i;
      for (; first + i < count; ++i) matches |= matches_at(hn::CappedTag<T, 1>(), first + i) << i;
    }
    for (; matches != 0; matches &= matches - 1) {
      use(first + hwy::Num0BitsBelowLS1Bit_Nonzero64(matches));
    }
  }
}

/// Calls `use(hash)` for at least the hashes that end in `zeros` zero bits.
template <class Use>
HWY_INLINE void for_each_with_zeros(Hashes hashes, unsigned zeros, Use use) {
  if (zeros < 2) {  // Too many would pass to repay the test.
    HWY_UNROLL(4)
    for (std::size_t i = 0, count = hashes.size(); i < count; ++i) use(hashes[i]);
    return;
  }
  const Word low_bits = (Word{1} << zeros) - 1;
  for_each_match(
      hashes.data(), hashes.size(),
      [&](auto d, auto words)
          HWY_ATTR { return hn::Eq(And(words, Set(d, low_bits)), hn::Zero(d)); },
      [&](std::size_t i) HWY_ATTR { use(hashes[i]); });
}

/// Sets `into[i] = combine(into[i], other[i])` over whole cache lines.
template <class T, class Combine>
HWY_INLINE void combine_lines(T* into, const T* other, std::size_t count, Combine combine) {
  const LineTag<T> d;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    StoreU(combine(LoadU(d, into + i), LoadU(d, other + i)), d, into + i);
  }
}

}  // namespace sketchline::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
