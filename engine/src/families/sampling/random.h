// Random draws that are the same on every machine. docs/file-format.md specifies them.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "sketchline/kernels/key_hash.h"

namespace sketchline::reservoir {

inline std::uint64_t draw_bits(std::uint64_t& state) {
  return kernels::mix(state += kernels::Salts::golden_ratio);
}

/// Strictly between 0 and 1.
inline double draw_uniform(std::uint64_t& state) {
  return (static_cast<double>(draw_bits(state) >> 12) + 0.5) * 0x1p-52;
}

/// By the series for atanh, because libraries round `std::log` in different ways.
inline double portable_log(double value) {
  int exponent = 0;
  double fraction = std::frexp(value, &exponent);
  if (fraction < std::numbers::sqrt2 / 2) {
    fraction *= 2;
    --exponent;
  }
  const double z = (fraction - 1) / (fraction + 1);
  double sum = 0;
  for (int odd = 19; odd >= 1; odd -= 2) sum = sum * (z * z) + 1.0 / odd;
  return exponent * std::numbers::ln2 + 2 * z * sum;
}

inline double draw_exponential(std::uint64_t& state) { return -portable_log(draw_uniform(state)); }

/// e^-x for x from 0 up, by a short series on x / 2^10, squared ten times.
inline double portable_decay(double x) {
  if (x > 40) return 0;
  double less_one = 0;
  for (int term = 8; term >= 1; --term) less_one = (less_one + 1) * (-x / 1024) / term;
  for (int i = 0; i < 10; ++i) less_one *= less_one + 2;
  return less_one + 1;
}

/// The value at quantile `share` of an exponential variable with this rate that is below `limit`.
inline double exponential_below(double limit, double rate, double share) {
  if (rate * limit < 1e-6) return share * limit;
  return -portable_log(1 - share * (1 - portable_decay(rate * limit))) / rate;
}

}  // namespace sketchline::reservoir
