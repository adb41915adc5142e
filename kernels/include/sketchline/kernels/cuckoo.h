// Cuckoo filter kernels. docs/file-format.md specifies the table.
#pragma once

#include <cstdint>
#include <cstring>

#include "sketchline/kernels/backends.h"
#include "sketchline/kernels/chunk.h"
#include "sketchline/kernels/key_hash.h"

namespace sketchline::kernels {

inline constexpr unsigned cuckoo_bucket_slots = 4;
/// With up to 7 bits before it in its first byte, a fingerprint still fits one load.
inline constexpr unsigned cuckoo_max_fingerprint_bits = 56;

/// Fingerprints are packed bit to bit, with 0 in a free slot.
struct CuckooShape {
  std::uint32_t buckets = 0;
  std::uint32_t fingerprint_bits = 0;

  constexpr std::uint64_t slots() const { return std::uint64_t{buckets} * cuckoo_bucket_slots; }
  constexpr std::uint64_t mask() const { return (std::uint64_t{1} << fingerprint_bits) - 1; }
  /// Whole cache lines, with a word to spare for a load that starts in the last slot.
  constexpr std::uint64_t bytes() const {
    return (slots() * fingerprint_bits + 64 + 511) / 512 * 64;
  }
  /// A bucket starts on a multiple of 4 bits, and on a whole byte if it has 64.
  constexpr unsigned loads_per_bucket() const {
    if (fingerprint_bits <= 16) return 1;
    return fingerprint_bits <= 28 ? 2 : 4;
  }
  bool operator==(const CuckooShape&) const = default;

  constexpr std::uint64_t fingerprint_of(std::uint64_t hash) const {
    const std::uint64_t bits = hash * remix_multiplier >> (64 - fingerprint_bits);
    return bits != 0 ? bits : 1;
  }
  constexpr std::uint64_t first_bucket(std::uint64_t hash) const {
    return static_cast<std::uint64_t>(static_cast<__uint128_t>(hash) * buckets >> 64);
  }
  /// The two buckets of a fingerprint sum to a constant, so each leads to the other at any size.
  constexpr std::uint64_t other_bucket(std::uint64_t bucket, std::uint64_t fingerprint) const {
    const std::uint64_t product = fingerprint * remix_multiplier;
    const std::uint64_t sum = ((product ^ product >> 32) & 0xFFFFFFFF) * buckets >> 32;
    return sum - bucket + (sum < bucket ? buckets : 0);
  }

  /// The bits from the start of a slot on.
  std::uint64_t word_at(const void* table, std::uint64_t slot) const {
    std::uint64_t word = 0;
    std::memcpy(&word, static_cast<const char*>(table) + slot * fingerprint_bits / 8, sizeof word);
    return word >> (slot * fingerprint_bits % 8);
  }
  std::uint64_t get(const void* table, std::uint64_t slot) const {
    return word_at(table, slot) & mask();
  }
};

struct CuckooKernels {
  void (*contains)(const CuckooShape&, const void* table, Hashes, std::uint8_t* found);
};
extern const ByBackend<CuckooKernels> cuckoo_kernels;

}  // namespace sketchline::kernels
