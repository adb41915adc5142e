// Estimates with their error bounds.
#pragma once

#include <cstdint>

namespace sketchline {

inline constexpr double default_confidence = 0.99;

/// The confidence of a count that sizes a filter, or calls it overfull.
inline constexpr double near_certainty = 1 - 1e-6;

/// The true value lies from `lower` to `upper` with a probability of at least `confidence`.
template <class Value>
struct Interval {
  Value estimate;
  Value lower;
  Value upper;
  double confidence;
};

using Bounds = Interval<double>;
using CountBounds = Interval<std::uint64_t>;

}  // namespace sketchline
