// Cuckoo filter lookups, a vector of keys at a time. Each gathers its two buckets, and compares all
// the slots in a word at once.
#include "simd/targets.h"

#include <algorithm>
#include <array>

#include "sketchline/kernels/cuckoo.h"

#define HWY_TARGET_INCLUDE "simd/cuckoo.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if SKETCHLINE_VECTOR_TARGET
#include "simd/prefetch-inl.h"
#include "simd/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sketchline::kernels::HWY_NAMESPACE {
namespace {

/// A bucket is read as `Loads` words, each of which holds an equal number of its slots.
template <std::size_t Loads>
class Lookup {
 public:
  Lookup(const CuckooShape& shape, const void* table)
      : table_(static_cast<const char*>(table)),
        buckets_(shape.buckets),
        fingerprint_bits_(shape.fingerprint_bits),
        load_bits_(cuckoo_bucket_slots / Loads * fingerprint_bits_) {
    for (Word bit = 0; bit < load_bits_; bit += fingerprint_bits_) lowest_bits_ |= Word{1} << bit;
  }

  /// Writes the fingerprints of a vector of hashes, and the first bit of each of their two buckets.
  HWY_INLINE void locate(const Word* hashes, Word* fingerprints, Word* first_bits,
                         Word* second_bits) const {
    const WordsTag d;
    const Words buckets = Set(d, buckets_);
    const Words multiplier = Set(d, remix_multiplier);
    const Words hash = LoadU(d, hashes);
    const Words bits = hn::Shr(Mul(hash, multiplier), Set(d, 64 - fingerprint_bits_));
    const Words fingerprint = hn::IfThenElse(hn::Eq(bits, hn::Zero(d)), Set(d, 1), bits);
    const Words first = pick(hash, buckets);
    const Words gap = hn::Sub(ShiftRight<32>(mul_halves(remix(d, fingerprint), buckets)), first);
    const Words second = Add(gap, And(ShiftRight<32>(gap), buckets));
    StoreU(fingerprint, d, fingerprints);
    StoreU(mul_halves(first, Set(d, Loads * load_bits_)), d, first_bits);
    StoreU(mul_halves(second, Set(d, Loads * load_bits_)), d, second_bits);
  }

  /// A bucket's last load may run into the next line. From memory, that miss is too dear to risk.
  HWY_INLINE void fetch(Word bit, bool distant) const {
    prefetch(table_ + bit / 8);
    if (Loads > 1 || distant) prefetch(table_ + (bit + (Loads - 1) * load_bits_) / 8 + 7);
  }

  // Taking 1 from every slot borrows into a top bit that was clear only if some slot is zero.
  HWY_INLINE void compare(const Word* fingerprints, const Word* first_bits, const Word* second_bits,
                          std::uint8_t* found) const {
    const WordsTag d;
    const Words lowest = Set(d, lowest_bits_);
    const Words wanted = Mul(LoadU(d, fingerprints), lowest);
    Words zeros = hn::Zero(d);
    HWY_UNROLL(8)
    for (std::size_t part = 0; part < 2 * Loads; ++part) {
      const Words bit =
          Add(LoadU(d, part < Loads ? first_bits : second_bits), Set(d, part % Loads * load_bits_));
      const Words loaded =
          hn::GatherOffset(d, reinterpret_cast<const Word*>(table_),
                           hn::BitCast(hn::RebindToSigned<WordsTag>(), ShiftRight<3>(bit)));
      const Words slots = Xor(hn::Shr(loaded, And(bit, Set(d, 7))), wanted);
      zeros = hn::Or(zeros, hn::AndNot(slots, hn::Sub(slots, lowest)));
    }
    const auto missed =
        hn::Eq(And(zeros, Set(d, lowest_bits_ << (fingerprint_bits_ - 1))), hn::Zero(d));
    const hn::Rebind<std::uint8_t, WordsTag> bytes;
    StoreU(hn::TruncateTo(bytes, hn::IfThenZeroElse(missed, Set(d, 1))), bytes, found);
  }

 private:
  const char* table_;
  Word buckets_;
  Word fingerprint_bits_;
  Word load_bits_;
  Word lowest_bits_ = 0;
};

// Locating runs some way ahead of comparing, through a ring, so that the two overlap.
template <std::size_t Loads>
void contains_with(const CuckooShape& shape, const void* table, Hashes hashes,
                   std::uint8_t* found) {
  constexpr std::size_t ring = 128;
  alignas(64) std::array<std::array<Word, ring>, 3> places;
  const Lookup<Loads> lookup(shape, table);
  const std::size_t lanes = hn::Lanes(WordsTag());
  const std::size_t whole = hashes.size() / lanes * lanes;
  const std::size_t fetch_ahead = lookahead(shape.bytes(), 2);
  const bool distant = shape.bytes() > distant_table_bytes;
  const std::size_t lead = std::max<std::size_t>(fetch_ahead, 16);
  const auto locate = [&](const Word* from, std::size_t at) HWY_ATTR {
    lookup.locate(from, &places[0][at], &places[1][at], &places[2][at]);
  };
  const auto compare = [&](std::size_t at, std::uint8_t* to) HWY_ATTR {
    lookup.compare(&places[0][at], &places[1][at], &places[2][at], to);
  };
  for (std::size_t i = 0; i < whole + lead; i += lanes) {
    if (i < whole) {
      locate(&hashes[i], i % ring);
      for (std::size_t at = i % ring; fetch_ahead != 0 && at < i % ring + lanes; ++at) {
        lookup.fetch(places[1][at], distant);
        lookup.fetch(places[2][at], distant);
      }
    }
    if (i >= lead) compare((i - lead) % ring, found + i - lead);
  }
  if (whole == hashes.size()) return;
  std::array<Word, 8> last_hashes{};
  std::array<std::uint8_t, 8> last_found{};
  std::copy(hashes.begin() + static_cast<std::ptrdiff_t>(whole), hashes.end(), last_hashes.begin());
  locate(last_hashes.data(), 0);
  compare(0, last_found.data());
  std::copy_n(last_found.begin(), hashes.size() - whole, found + whole);
}

void contains(const CuckooShape& shape, const void* table, Hashes hashes, std::uint8_t* found) {
  if (shape.loads_per_bucket() == 1) return contains_with<1>(shape, table, hashes, found);
  if (shape.loads_per_bucket() == 2) return contains_with<2>(shape, table, hashes, found);
  contains_with<4>(shape, table, hashes, found);
}

}  // namespace

constexpr CuckooKernels cuckoo_kernels{contains};

}  // namespace sketchline::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
SKETCHLINE_EXPORT(cuckoo_kernels);
#endif
