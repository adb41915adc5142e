// The sparse form of every distinct counter: a set of coupons.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "sketchline/bounds.h"
#include "sketchline/kernels/hll.h"

namespace sketchline::distinct {

/// The slots that hold `coupons` at a load of at most 3/4.
constexpr std::size_t slots_for(std::size_t coupons) {
  return coupons == 0 ? 0
                      : std::max(kernels::hll_bucket_slots, std::bit_ceil((4 * coupons + 2) / 3));
}

/// The hash that starts with `top`, of `top_bits` bits, and ends in exactly `zeros` zeros, unless
/// those reach `top`. At any lower precision it acts as the original did, so growing, turning dense
/// and lowering the precision are all just adds.
constexpr std::uint64_t hash_with(std::uint64_t top, unsigned top_bits, unsigned zeros) {
  return top << (64 - top_bits) | (zeros == 64 - top_bits ? 0 : std::uint64_t{1} << zeros);
}

constexpr bool is_coupon(std::uint32_t coupon) {
  return coupon % 64 >= 1 && coupon % 64 <= kernels::hll_max_rank(kernels::hll_coupon_precision);
}

constexpr std::uint64_t hash_of(std::uint32_t coupon) {
  return hash_with(coupon / 64, kernels::hll_coupon_precision, coupon % 64 - 1);
}

double estimate_sparse(std::uint32_t coupons);
Bounds bound_sparse(std::uint32_t coupons, double confidence);

}  // namespace sketchline::distinct
