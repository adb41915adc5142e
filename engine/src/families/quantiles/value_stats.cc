#include <algorithm>
#include <cmath>

#include "sketchline/quantile_sketch.h"

namespace sketchline::detail {

void ValueStats::cover(kernels::Number integer) {
  const double nearest = integer.as_double();
  const kernels::Number held = kernels::Number::of(nearest);
  if (held == integer || integer.domain == kernels::Number::Domain::real) return;
  // Only 2^64 leaves the domain. Within either, the bits ascend with the value.
  if (held.domain != integer.domain || held.bits > integer.bits) {
    least = std::min(least, std::nextafter(nearest, -HUGE_VAL));
  } else {
    most = std::max(most, std::nextafter(nearest, HUGE_VAL));
  }
}

}  // namespace sketchline::detail
