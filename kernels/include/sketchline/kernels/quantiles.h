// Kernels of the quantile sketches.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "sketchline/kernels/backends.h"

namespace sketchline::kernels {

using Values = std::span<const double>;

struct Extremes {
  /// Meaningless if there is a NaN.
  double least;
  double most;
  bool has_nan;
};

/// DDSketch cuts each octave, which is a double's sign and exponent, into `steps` equal buckets by
/// the top 32 bits of the fraction. That needs no logarithm, so it is quick and the same
/// everywhere. Zeros and subnormal numbers all take step 0 of their octave.
inline constexpr std::size_t octave_count = 4096;

struct Buckets {
  /// For each octave, the position in `counts` of its first bucket; 0 if it has none yet.
  const std::uint32_t* octaves;
  std::uint64_t* counts;
  std::uint32_t steps;
};

struct QuantileKernels {
  /// `values` is not empty.
  Extremes (*extremes)(Values values);
  /// Sorts at most `max_chunk` values, none of them NaN or a negative zero.
  void (*sort)(Values values, double* sorted);
  /// Adds weights, or 1 each if they are null. Stops before a value whose octave has no buckets,
  /// and returns how many it counted.
  std::size_t (*count)(const Buckets&, Values values, const std::uint64_t* weights);
};

/// A value's octave in the upper half, and its step in the lower.
constexpr std::uint64_t bucket_of(double value, std::uint64_t steps) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const bool tiny = (bits >> 52 & 0x7FF) == 0;
  return bits >> 52 << 32 | (tiny ? 0 : (bits >> 20 & 0xFFFFFFFF) * steps >> 32);
}
extern const ByBackend<QuantileKernels> quantile_kernels;

}  // namespace sketchline::kernels
