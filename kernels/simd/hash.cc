// Batch hashing: numbers a vector at a time, byte strings through XXH3.
#include "simd/targets.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <type_traits>
#include <utility>

#include "sketchline/kernels/hash.h"

#define HWY_TARGET_INCLUDE "simd/hash.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if SKETCHLINE_VECTOR_TARGET
#include "simd/prefetch-inl.h"
#include "simd/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sketchline::kernels::HWY_NAMESPACE {
namespace {

using SignedTag = hn::RebindToSigned<WordsTag>;

HWY_INLINE Words mix_words(Words words) {
  const WordsTag d;
  words = Mul(xor_shift<27>(words), Set(d, mix_multiplier_1));
  words = Mul(xor_shift<33>(words), Set(d, mix_multiplier_2));
  return xor_shift<27>(words);
}

/// Loads numbers into 64-bit lanes without changing their values.
template <class T>
HWY_INLINE Words load_widened(const T* values) {
  using Half = std::conditional_t<std::is_signed_v<T>, std::int32_t, std::uint32_t>;
  using Full = std::conditional_t<std::is_floating_point_v<T>, double, hwy::MakeWide<Half>>;
  const WordsTag d;
  const hn::Rebind<Full, WordsTag> full;
  const auto loaded = LoadU(hn::Rebind<T, WordsTag>(), values);
  if constexpr (sizeof(T) == 8) {
    return hn::BitCast(d, loaded);
  } else if constexpr (sizeof(T) == 4) {
    return hn::BitCast(d, hn::PromoteTo(full, loaded));
  } else {
    return hn::BitCast(d, hn::PromoteTo(full, hn::PromoteTo(hn::Rebind<Half, WordsTag>(), loaded)));
  }
}

/// All ones in the lanes whose top bit is set.
HWY_INLINE Words sign_mask(Words words) {
  return hn::BitCast(WordsTag{}, hn::BroadcastSignBit(hn::BitCast(SignedTag{}, words)));
}

HWY_INLINE Words salt_integers(Words bits, Words is_negative, const Salts& salts) {
  const WordsTag d;
  return Xor(Xor(bits, Set(d, salts.natural)),
             And(is_negative, Set(d, salts.natural ^ salts.negative)));
}

// Works on the bits, because only AVX-512 converts between doubles and all 64-bit integers.
HWY_INLINE Words salt_doubles(Words bits, const Salts& salts) {
  const WordsTag d;
  const Words top_bit = Set(d, Word{1} << 63);
  const Words absolute = hn::AndNot(top_bit, bits);
  const Words significand = hn::Or(hn::ShiftLeft<11>(bits), top_bit);
  // From 1 up to 2^64, the value is the significand moved right by 63 down to 0 places.
  const Words places = hn::Sub(Set(d, 1023 + 63), ShiftRight<52>(absolute));
  const Words shift = And(places, Set(d, 63));
  const Words magnitude = hn::Shr(significand, shift);
  const Words is_negative = sign_mask(bits);
  const Words integer = hn::Sub(Xor(magnitude, is_negative), is_negative);

  // Each term is zero for a whole number in range. Below -2^63, negating loses the sign.
  const Words flaws =
      hn::Or(hn::Or(Xor(places, shift), Xor(hn::Shl(magnitude, shift), significand)),
             hn::AndNot(integer, And(bits, top_bit)));
  const auto is_nan = hn::RebindMask(
      d, hn::Gt(hn::BitCast(SignedTag{}, absolute), Set(SignedTag{}, std::int64_t{0x7FF} << 52)));
  const Words real = Xor(hn::IfThenElse(is_nan, Set(d, canonical_nan), bits), Set(d, salts.real));
  const Words nonzero =
      hn::IfThenElse(hn::Eq(flaws, hn::Zero(d)), salt_integers(integer, is_negative, salts), real);
  return hn::IfThenElse(hn::Eq(absolute, hn::Zero(d)), Set(d, salts.natural), nonzero);
}

template <class T>
HWY_INLINE Words hash_vector(const T* values, const Salts& salts) {
  const Words bits = load_widened(values);
  if constexpr (std::is_floating_point_v<T>) {
    return mix_words(salt_doubles(bits, salts));
  } else if constexpr (std::is_signed_v<T>) {
    return mix_words(salt_integers(bits, sign_mask(bits), salts));
  } else {
    return mix_words(Xor(bits, Set(WordsTag{}, salts.natural)));
  }
}

template <class T>
void numbers(const void* keys, const Salts& shared_salts, std::span<Word> out) {
  const WordsTag d;
  const Salts salts = shared_salts;  // A copy, which the stores to `out` cannot alias.
  const auto* values = static_cast<const T*>(keys);
  std::size_t i = 0;
  const std::size_t whole = out.size() / hn::Lanes(d) * hn::Lanes(d);
  HWY_UNROLL(2)
  for (; i < whole; i += hn::Lanes(d)) {
    prefetch_later_keys(values + i);
    StoreU(hash_vector(values + i, salts), d, &out[i]);
  }
  for (; i < out.size(); ++i) {
    T value;
    std::memcpy(&value, values + i, sizeof(T));
    out[i] = hash_number(Number::of(value), salts);
  }
}

/// A long key gains nothing from being inlined, so all share one copy of that code.
HWY_INLINE Word hash_text(const char* bytes, std::size_t size, Word seed) {
  return size <= 128 ? XXH3_64bits_withSeed(bytes, size, seed) : hash_bytes({bytes, size}, seed);
}

/// XXH3 takes another path past each of these lengths.
constexpr std::array<std::size_t, 7> path_ends{3, 8, 16, 32, 64, 96, 128};
constexpr auto path_of_length = [] {
  std::array<std::uint8_t, 256> paths{};
  for (std::size_t length = 0; length < paths.size(); ++length) {
    paths[length] =
        static_cast<std::uint8_t>(std::ranges::lower_bound(path_ends, length) - path_ends.begin());
  }
  return paths;
}();

HWY_INLINE std::size_t path_of(std::string_view key) {
  // GCC would take std::min through a vector register.
  return path_of_length[(key.size() | -std::size_t{key.size() > 0xFF}) & 0xFF];
}

/// Whether a sample says that the path will be hard to guess.
HWY_INLINE bool paths_differ(const std::string_view* keys, std::size_t count) {
  unsigned seen = 0;
  for (std::size_t i = 0; i < 8; ++i) seen |= 1U << path_of(keys[i * count / 8]);
  return !std::has_single_bit(seen);
}

template <std::size_t Path>
HWY_INLINE void hash_on_path(const std::string_view* keys, std::span<const std::uint8_t> rows,
                             std::size_t extent, Word seed, Word* out) {
  constexpr std::size_t fetched_bytes = Path < path_ends.size() ? path_ends[Path] : 256;
  for (const std::size_t row : rows) {
    // Out of order, the CPU no longer reads ahead by itself.
    prefetch_later_keys(keys + row);
    for (std::size_t line = 0; line < fetched_bytes; line += 64)
      prefetch_later_keys(keys[row].data(), extent + line);
    const std::size_t size = keys[row].size();
    if constexpr (Path != 0) {
      if (size <= path_ends[Path - 1]) __builtin_unreachable();
    }
    if constexpr (Path != path_ends.size()) {
      if (size > path_ends[Path]) __builtin_unreachable();
    }
    out[row] = hash_text(keys[row].data(), size, seed);
  }
}

// A wrong guess at the path costs more than the hash of a short string. So the rows are first dealt
// out by path, which takes no branch.
HWY_FLATTEN void strings(const std::string_view* keys, Word seed, std::span<Word> out) {
  constexpr std::size_t paths = path_ends.size() + 1;
  constexpr std::size_t least_dealt = 16;
  constexpr std::size_t most_dealt = UINT8_MAX;
  static_assert(paths <= sizeof(Word));
  std::size_t first = 0;
  const bool deals = out.size() >= least_dealt && paths_differ(keys, out.size());
  while (deals && out.size() - first >= least_dealt) {
    const std::size_t count = std::min(out.size() - first, most_dealt);
    std::array<std::array<std::uint8_t, most_dealt + 1>, paths> rows;
    // A byte for each path. In memory, each count would wait for the store of the one before.
    Word counts = 0;
    HWY_UNROLL(4)
    for (std::size_t row = 0; row < count; ++row) {
      const std::size_t path = path_of(keys[first + row]);
      rows[path][counts >> 8 * path & 0xFF] = static_cast<std::uint8_t>(row);
      counts += Word{1} << 8 * path;
    }
    const std::size_t extent = extent_of({keys + first, count});
    [&]<std::size_t... Path>(std::index_sequence<Path...>) HWY_ATTR {
      (hash_on_path<Path>(keys + first, {rows[Path].data(), counts >> 8 * Path & 0xFF}, extent,
                          seed, &out[first]),
       ...);
    }(std::make_index_sequence<paths>());
    first += count;
  }
  for (; first < out.size(); ++first)
    out[first] = hash_text(keys[first].data(), keys[first].size(), seed);
}

/// Knowing the range of `width` lets the compiler lift XXH3's choice of path out of the loop.
template <std::size_t Least, std::size_t Most>
HWY_INLINE bool hash_if_within(const char* keys, std::size_t width, Word seed,
                               std::span<Word> out) {
  if (width < Least || width > Most) return false;
  for (Word& hash : out) {
    prefetch_later_keys(keys);
    hash = hash_text(keys, width, seed);
    keys += width;
  }
  return true;
}

HWY_FLATTEN void fixed_width(const char* keys, std::size_t width, Word seed, std::span<Word> out) {
  if (hash_if_within<9, 16>(keys, width, seed, out)) return;
  if (hash_if_within<4, 8>(keys, width, seed, out)) return;
  if (hash_if_within<17, 32>(keys, width, seed, out)) return;
  hash_if_within<0, SIZE_MAX>(keys, width, seed, out);
}

}  // namespace

constexpr HashKernels hash_kernels{
    .numbers = {numbers<std::int8_t>, numbers<std::int16_t>, numbers<std::int32_t>,
                numbers<std::int64_t>, numbers<std::uint8_t>, numbers<std::uint16_t>,
                numbers<std::uint32_t>, numbers<std::uint64_t>, numbers<float>, numbers<double>},
    .strings = strings,
    .fixed_width = fixed_width,
};

}  // namespace sketchline::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
SKETCHLINE_EXPORT(hash_kernels);
#endif
