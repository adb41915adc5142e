// HyperLogLog kernels. A dense sketch has one byte per register.
//
// The top `precision` bits of a hash choose the register. The rank is one more than the number of
// trailing zeros of the other bits, so it runs from 1 to 65 - precision.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "sketchline/kernels/backends.h"
#include "sketchline/kernels/chunk.h"
#include "sketchline/kernels/memory.h"

namespace sketchline::kernels {

constexpr unsigned hll_max_rank(unsigned precision) { return 65 - precision; }

constexpr std::uint64_t hll_rank(std::uint64_t hash, unsigned precision) {
  return static_cast<std::uint64_t>(std::countr_zero(hash | std::uint64_t{1} << (64 - precision))) +
         1;
}

/// Adds one hash of a batch, with no branch.
inline void hll_raise(std::uint8_t* registers, unsigned precision, std::uint64_t hash) {
  const std::uint64_t index = hash >> (64 - precision);
  registers[index] = static_cast<std::uint8_t>(
      std::max<std::uint64_t>(registers[index], hll_rank(hash, precision)));
}

/// The same for a lone hash. It is inline, because a call would cost more than the work. It seldom
/// stores, since a store whose address comes late can hold up the caller's loads.
inline void hll_raise_one(std::uint8_t* registers, unsigned precision, std::uint64_t hash) {
  const std::uint64_t index = hash >> (64 - precision);
  const std::uint64_t rank = hll_rank(hash, precision);
  if (registers[index] < rank) [[unlikely]]
    registers[index] = static_cast<std::uint8_t>(rank);
}

/// The same, beside other threads.
inline void hll_raise_shared(std::uint8_t* registers, unsigned precision, std::uint64_t hash) {
  const auto target = shared<std::uint8_t>(registers, hash >> (64 - precision));
  const auto rank = static_cast<std::uint8_t>(hll_rank(hash, precision));
  std::uint8_t held = target.load(std::memory_order_relaxed);
  while (held < rank && !target.compare_exchange_weak(held, rank, std::memory_order_relaxed)) {
  }
}

/// A sparse sketch is a set of coupons: the register and rank that a hash has at this precision,
/// as `register << 6 | rank`. They lie in buckets of one cache line, with 0 in each free slot.
inline constexpr unsigned hll_coupon_precision = 26;
inline constexpr std::size_t hll_bucket_slots = 16;

struct SparseProgress {
  std::size_t used;   ///< Hashes dealt with.
  std::size_t added;  ///< New coupons among them.
};

/// All that an estimate needs, in integers, so that every back end gives the same estimate.
struct HllSummary {
  std::uint64_t empty = 0;      ///< Registers at 0.
  std::uint64_t saturated = 0;  ///< Registers at the highest rank.
  /// Entry `w` is the sum of 2^(8w + 7 - rank) over the registers with a rank from 8w to 8w + 7.
  std::array<std::uint64_t, 8> octaves{};

  bool operator==(const HllSummary&) const = default;
};

struct HllKernels {
  /// `floor` is at most the smallest register. It changes the speed, never the result.
  void (*add)(std::uint8_t* registers, unsigned precision, unsigned floor, Hashes);
  /// Stops before the hash that would add more than `room` coupons. The number of slots is a power
  /// of two, and some are still free when the room is used up.
  SparseProgress (*add_sparse)(std::span<std::uint32_t> slots, std::size_t room, Hashes);
  void (*merge)(std::span<std::uint8_t> registers, const std::uint8_t* other);
  unsigned (*smallest)(std::span<const std::uint8_t> registers);
  /// Of all the registers, or a run of them whose length is a power of two from 16 up.
  HllSummary (*summarise)(std::span<const std::uint8_t> registers, unsigned precision);
  void (*add_shared)(std::uint8_t* registers, unsigned precision, unsigned floor, Hashes);
};
extern const ByBackend<HllKernels> hll_kernels;

}  // namespace sketchline::kernels
