#include "families/distinct/coupons.h"

#include <cmath>

#include "core/base/statistics.h"

namespace sketchline::distinct {
namespace {

/// Two keys share a coupon when their registers agree, and their ranks do, which is one time in 3.
double expected_collisions(double keys) {
  return keys * (keys - 1) / 2 *
         std::ldexp(1.0 / 3, -static_cast<int>(kernels::hll_coupon_precision));
}

}  // namespace

double estimate_sparse(std::uint32_t coupons) {
  return coupons + std::round(expected_collisions(coupons));
}

Bounds bound_sparse(std::uint32_t coupons, double confidence) {
  const double estimate = estimate_sparse(coupons);
  const double hidden =
      coupons == 0 ? 0
                   : detail::poisson_quantile(expected_collisions(estimate + 1), 1 - confidence);
  return {estimate, static_cast<double>(coupons), std::max(coupons + hidden, estimate), confidence};
}

}  // namespace sketchline::distinct
