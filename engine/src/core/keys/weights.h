// Keeping total weights within 64 bits.
#pragma once

#include <cstdint>
#include <numeric>

#include "core/base/fail.h"
#include "sketchline/keys.h"
#include "sketchline/weight.h"

namespace sketchline::detail {

[[noreturn]] void fail_total_overflow();

inline void require_room(std::uint64_t total, std::uint64_t weight) {
  if (weight > ~total) fail_total_overflow();
}

/// Of weights that are known to fit. Null means 1 each.
inline std::uint64_t sum_weights(const std::uint64_t* weights, std::size_t count) {
  return weights != nullptr ? std::accumulate(weights, weights + count, std::uint64_t{0}) : count;
}

/// The sum of the weights of the rows that are not null; null `weights` means 1 each.
/// Throws if it is more than `room`.
std::uint64_t total_weight(const Keys& keys, const std::uint64_t* weights, std::uint64_t room);

}  // namespace sketchline::detail
