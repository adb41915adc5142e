// Dense ExaLogLog kernels, for Ertl's parameters t = 2 and d = 24, which fill a 32-bit register.
//
// The top two bits of a hash are its quarter, and the next `precision` bits its register. Its rank
// is 4 x the trailing zeros of the other bits + the quarter + 1. A register holds its highest rank
// in the top byte, and below that a flag for each of the 24 next lower ranks that it has seen.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "sketchline/kernels/backends.h"
#include "sketchline/kernels/chunk.h"

namespace sketchline::kernels {

inline constexpr unsigned exaloglog_flag_bits = 24;
inline constexpr std::uint32_t exaloglog_flags = (1U << exaloglog_flag_bits) - 1;

constexpr unsigned exaloglog_max_zeros(unsigned precision) { return 62 - precision; }

/// Adds one hash. It is inline, not in the table, because a call would cost as much as the work.
inline void exaloglog_raise(std::uint32_t* registers, unsigned precision, std::uint64_t hash) {
  const unsigned max_zeros = exaloglog_max_zeros(precision);
  const auto zeros =
      static_cast<std::uint64_t>(std::countr_zero(hash | std::uint64_t{1} << max_zeros));
  const std::uint64_t rank = 4 * zeros + (hash >> 62) + 1;
  const std::uint64_t index = hash << 2 >> (64 - precision);
  const std::uint64_t old = registers[index];
  const std::uint64_t old_rank = old >> exaloglog_flag_bits;
  const std::uint64_t top = std::max(rank, old_rank);
  // With the highest rank's own flag at bit 24, both sides only need shifting into line.
  constexpr std::uint64_t own_flag = exaloglog_flags + 1;
  const std::uint64_t old_seen =
      (old & exaloglog_flags) | std::min(old_rank << exaloglog_flag_bits, own_flag);
  const std::uint64_t seen = old_seen >> std::min<std::uint64_t>(top - old_rank, 63) |
                             own_flag >> std::min<std::uint64_t>(top - rank, 63);
  registers[index] =
      static_cast<std::uint32_t>(top << exaloglog_flag_bits | (seen & exaloglog_flags));
}

struct ExaLogLogKernels {
  /// No hash with fewer than `floor` trailing zeros can change a register. It only affects speed.
  void (*add)(std::uint32_t* registers, unsigned precision, unsigned floor, Hashes);
  void (*merge)(std::span<std::uint32_t> registers, const std::uint32_t* other);
  /// The least of the registers' highest ranks.
  unsigned (*smallest)(std::span<const std::uint32_t> registers);
};
extern const ByBackend<ExaLogLogKernels> exaloglog_kernels;

}  // namespace sketchline::kernels
