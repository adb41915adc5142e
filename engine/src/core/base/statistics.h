// The quantiles that turn a variance into bounds.
#pragma once

#include <cmath>
#include <cstdint>

#include "sketchline/bounds.h"

namespace sketchline::detail {

/// The value that a standard normal variable exceeds with probability `tail`, at most 0.5.
double normal_quantile(double tail);

/// The value that lies `z` standard normal deviations from the median of a gamma variable with
/// mean 1, by the Wilson-Hilferty approximation.
double gamma_quantile(double shape, double z);

/// The least count that a Poisson variable exceeds with a probability of at most `tail`.
double poisson_quantile(double mean, double tail);

/// The mean behind a Poisson count, by Garwood's interval.
Bounds bound_poisson(double count, double confidence);

/// The index of quantile `q` among `count` sorted values, of which there is at least one.
inline std::uint64_t quantile_index(double q, std::uint64_t count) {
  const auto last = static_cast<double>(count - 1);
  // 0.29 x 100 falls just short of 29, though 29 / 100 is that very q.
  const double nearest = std::round(q * last);
  const double index = nearest / last == q ? nearest : q * last;
  return index < last ? static_cast<std::uint64_t>(index) : count - 1;
}

}  // namespace sketchline::detail
