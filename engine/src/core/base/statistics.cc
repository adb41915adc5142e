#include "core/base/statistics.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sketchline::detail {

double normal_quantile(double tail) {
  // The log of the tail is concave, so Newton's method descends to the root from this upper bound.
  const double log_tail = std::log(tail);
  double z = std::sqrt(-2 * log_tail);
  for (double step = 1; std::abs(step) > 1e-6; z += step) {
    const double above = std::erfc(z / std::numbers::sqrt2) / 2;
    const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    step = (std::log(above) - log_tail) * above / density;
  }
  return z;
}

double gamma_quantile(double shape, double z) {
  const double root = std::max(1 - 1 / (9 * shape) + z / (3 * std::sqrt(shape)), 0.0);
  return root * root * root;
}

double poisson_quantile(double mean, double tail) {
  if (mean > 100) return std::ceil(mean * gamma_quantile(mean, normal_quantile(tail)));
  // Past the mean the terms fall faster than a geometric series, which bounds all that is left.
  double count = 0;
  double next_term = std::exp(-mean) * mean;
  while (count + 2 <= mean || next_term / (1 - mean / (count + 2)) > tail) {
    ++count;
    next_term *= mean / (count + 1);
  }
  return count;
}

Bounds bound_poisson(double count, double confidence) {
  const double z = normal_quantile((1 - confidence) / 2);
  return {count, count > 0 ? count * gamma_quantile(count, -z) : 0,
          (count + 1) * gamma_quantile(count + 1, z), confidence};
}

}  // namespace sketchline::detail
