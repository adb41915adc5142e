#pragma once

#include <cstdint>

namespace sketchline::detail {

/// The least number from `low` up to `high` for which `passes` is true; `high` if there is none.
template <class Passes>
std::uint64_t first_passing(std::uint64_t low, std::uint64_t high, Passes passes) {
  while (low < high) {
    const std::uint64_t middle = low + (high - low) / 2;
    if (passes(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace sketchline::detail
