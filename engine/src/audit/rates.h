// Measuring a filter's false-positive rate, and judging it.
#pragma once

#include <cstdint>
#include <optional>

#include "sketchline/any_sketch.h"

namespace sketchline::audit {

/// The chance of a false alarm that a verdict on a promise accepts.
inline constexpr double alarm_risk = 1e-4;

inline constexpr std::uint64_t probe_count = std::uint64_t{1} << 20;

/// How many of `probe_count` made-up keys read as present.
std::uint64_t count_false_positives(const AnySketch& filter);

/// The rate behind so many hits in so many tries.
Bounds bound_rate(std::uint64_t hits, std::uint64_t tries, double confidence);

/// Whether the hits are clearly too many for that rate.
bool exceeds(std::uint64_t hits, std::uint64_t tries, double rate);

/// The promise is about the mean over seeds, so a few small filters may stray above it. This is how
/// far the mean of `filters` may, unless they are over their capacity.
double tolerated_rate(double fpr, std::optional<std::uint64_t> capacity, bool over_capacity,
                      std::uint64_t filters);

}  // namespace sketchline::audit
