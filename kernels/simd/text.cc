// Splitting text 64 bytes at a time: vectors turn the bytes of interest into one word of bits each,
// and arithmetic on those words does the rest.
#include "simd/targets.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "sketchline/kernels/text.h"

#define HWY_TARGET_INCLUDE "simd/text.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if SKETCHLINE_VECTOR_TARGET
HWY_BEFORE_NAMESPACE();
namespace sketchline::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Bits = std::uint64_t;
using enum Dialect::Fields;

/// Up to 64 bytes of the text.
struct Window {
  const char* bytes;
  unsigned size;

  /// A bit for each byte that equals `wanted`.
  HWY_INLINE Bits find(char wanted) const {
    const hn::CappedTag<std::uint8_t, 64> d;
    Bits found = 0;
#pragma GCC unroll 4
    for (std::size_t at = 0; at < 64; at += hn::Lanes(d)) {
      const auto vector = hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(bytes) + at);
      const auto equal = hn::Eq(vector, hn::Set(d, static_cast<std::uint8_t>(wanted)));
      std::array<std::uint8_t, 8> stored{};
      hn::StoreMaskBits(d, equal, stored.data());
      // Reading back more than was stored would stall.
      Bits part = 0;
      std::memcpy(&part, stored.data(), hn::MaxLanes(d) / 8);
      found |= part << at;
    }
    return found & (~Bits{0} >> (64 - size));
  }

  /// Moves each bit to the next byte. `carry` brings in the last window's, and takes out this
  /// one's.
  HWY_INLINE Bits after(Bits bits, bool& carry) const {
    const Bits moved = bits << 1 | Bits{carry};
    carry = (bits >> (size - 1) & 1) != 0;
    return moved & (~Bits{0} >> (64 - size));
  }
};

/// Calls `scanner.take(window, position)` for each window. The last is a copy, so that nothing is
/// read past the text.
template <class Scanner>
HWY_INLINE void scan(std::string_view text, Scanner& scanner) {
  std::size_t at = 0;
  for (; at + 64 <= text.size(); at += 64) scanner.take({text.data() + at, 64}, at);
  if (at == text.size()) return;
  std::array<char, 64> last{};
  std::copy(text.begin() + at, text.end(), last.begin());
  scanner.take({last.data(), static_cast<unsigned>(text.size() - at)}, at);
}

/// Bit i is the parity of bits 0 to i.
HWY_INLINE Bits running_parity(Bits bits) {
  bits ^= bits << 1;
  bits ^= bits << 2;
  bits ^= bits << 4;
  bits ^= bits << 8;
  bits ^= bits << 16;
  return bits ^ bits << 32;
}

struct Quoting {
  Bits inside;
  Bits closers;
};

// Quotes are first taken to alternate. One that would then open in the middle of a field, as in
// `5" nail`, is an ordinary byte, and the parity is taken again without it.
HWY_INLINE Quoting follow_quotes(Window window, Bits quotes, Bits ends, QuoteState& state) {
  while (true) {
    const Bits inside = running_parity(quotes) ^ (state.inside ? ~Bits{0} : 0);
    bool may_open = state.may_open;
    const Bits strays = quotes & inside & ~window.after((ends | quotes) & ~inside, may_open);
    if (strays == 0) [[likely]] {
      state = {inside >> 63 != 0, may_open};
      return {inside, quotes & ~inside};
    }
    quotes ^= strays & -strays;
  }
}

// How many bits are set is unpredictable, so they are written `Step` at a time, used or not.
template <int Step, class Value>
HWY_INLINE void write_each(Bits bits, std::uint32_t* out, const Value& value) {
  do {
#pragma GCC unroll 8
    for (int i = 0; i < Step; ++i, bits &= bits - 1) out[i] = value(bits);
    out += Step;
  } while (bits != 0);
}

struct Position {
  std::uint32_t window;
  // The top bit spares a branch for when no other is left.
  HWY_INLINE std::uint32_t operator()(Bits bits) const {
    return window + std::countr_zero(bits | Bits{1} << 63);
  }
};

struct FieldsSoFar {
  std::uint32_t before;
  Bits field_ends;
  HWY_INLINE std::uint32_t operator()(Bits bits) const {
    return before + std::popcount(field_ends & (bits ^ (bits - 1)));
  }
};

template <Dialect::Fields Fields>
struct Splitting {
  Dialect dialect;
  std::uint32_t* field_ends;
  std::uint32_t* record_ends;
  SplitCounts counts = {};
  QuoteState state = {};
  bool after_gap = true;
  bool after_closer = false;

  HWY_INLINE void take(Window window, std::size_t position) {
    Bits records = window.find(dialect.terminator);
    Bits fields = records;
    if constexpr (Fields == blanks) {
      const Bits gaps = window.find(' ') | window.find('\t');
      fields |= gaps & ~window.after(gaps | records, after_gap);
    } else if constexpr (Fields != whole) {
      fields |= window.find(dialect.delimiter);
    }
    if constexpr (Fields == quoted) {
      counts.lines += std::popcount(records);
      const Bits quotes = window.find('"');
      const auto [inside, closers] = follow_quotes(window, quotes, fields, state);
      counts.misquoted |=
          (window.after(closers, after_closer) & ~(fields | quotes | window.find('\r'))) != 0;
      records &= ~inside;
      fields &= ~inside;
    }
    write_each<Fields == whole ? 4 : 8>(fields, field_ends + counts.fields,
                                        Position{static_cast<std::uint32_t>(position)});
    write_each<2>(records, record_ends + counts.records,
                  FieldsSoFar{static_cast<std::uint32_t>(counts.fields), fields});
    counts.fields += std::popcount(fields);
    counts.records += std::popcount(records);
  }
};

template <Dialect::Fields Fields>
HWY_NOINLINE SplitCounts split_as(std::string_view text, Dialect dialect, std::uint32_t* field_ends,
                                  std::uint32_t* record_ends) {
  Splitting<Fields> splitting{dialect, field_ends, record_ends};
  scan(text, splitting);
  if (Fields != quoted) splitting.counts.lines = splitting.counts.records;
  return splitting.counts;
}

SplitCounts split(std::string_view text, Dialect dialect, std::uint32_t* field_ends,
                  std::uint32_t* record_ends) {
  constexpr std::array ways{split_as<whole>, split_as<blanks>, split_as<delimited>,
                            split_as<quoted>};
  return ways[static_cast<std::size_t>(dialect.fields)](text, dialect, field_ends, record_ends);
}

struct Skimming {
  Dialect dialect;
  QuoteState state;
  std::size_t length = 0;

  HWY_INLINE void take(Window window, std::size_t position) {
    const Bits lines = window.find(dialect.terminator);
    const Bits ends = lines | window.find(dialect.delimiter);
    const Bits records = lines & ~follow_quotes(window, window.find('"'), ends, state).inside;
    const std::size_t found = -std::size_t{records != 0};
    length = std::max(length, found & (position + 64 - std::countl_zero(records | 1)));
  }
};

std::size_t skim(std::string_view text, Dialect dialect, QuoteState& state) {
  Skimming skimming{dialect, state};
  scan(text, skimming);
  state = skimming.state;
  return skimming.length;
}

}  // namespace

constexpr TextKernels text_kernels{.split = split, .skim = skim};

}  // namespace sketchline::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
SKETCHLINE_EXPORT(text_kernels);
#endif
