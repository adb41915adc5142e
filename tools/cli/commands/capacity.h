// Judging whether a filter was sized for the keys that it got.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace sketchline::cli {

/// `keys` rounded up to two significant digits, as a capacity to suggest.
inline std::uint64_t round_capacity(double keys) {
  std::uint64_t unit = 1;
  while (keys / static_cast<double>(unit) > 100) unit *= 10;
  return static_cast<std::uint64_t>(std::max(std::ceil(keys / static_cast<double>(unit)), 1.0)) *
         unit;
}

}  // namespace sketchline::cli
