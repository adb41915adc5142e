// Joins an ascending run of values and centroids into the centroids of a t-digest.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "sketchline/t_digest.h"

namespace sketchline::t_digest {

using Centroid = detail::Centroid;

/// Calls `emit(centroid)` for each that is complete. It uses only operations that IEEE 754 rounds
/// the same everywhere.
template <class Emit>
class Compressor {
 public:
  Compressor(const detail::ValueStats& stats, std::uint32_t compression, Emit emit)
      : emit_(emit),
        total_(stats.count),
        reach_(std::numbers::pi / compression),
        // Sums of huge values would overflow, and a power of two scales them exactly.
        scale_(std::max(-stats.least, stats.most) > 0x1p900 ? 0x1p-70 : 1) {}

  void add(const Centroid& next) {
    const bool repeats = pure_ && next.pure && next.mean == first_;
    if (!repeats && (next.weight > room() || std::isinf(next.mean))) start_at(next.mean);
    sum_ += next.mean * scale_ * static_cast<double>(next.weight);
    weight_ += next.weight;
    pure_ = pure_ && next.pure && next.mean == first_;
    last_ = next.mean;
  }

  /// Adds finite values of weight 1, up to the first that is not below `end`. Returns how many.
  std::size_t add_below(kernels::Values values, double end) {
    std::size_t i = 0;
    while (i < values.size() && values[i] < end) {
      add({values[i++], 1, true});
      const std::size_t stop = i + std::min<std::uint64_t>(room(), values.size() - i);
      const std::size_t begin = i;
      double sum = 0;
      for (; i < stop && values[i] < end; ++i) sum += values[i] * scale_;
      sum_ += sum;
      weight_ += i - begin;
      last_ = values[i - 1];
      pure_ = pure_ && last_ == first_;
    }
    return i;
  }

  void finish() {
    if (weight_ == 0) return;
    const double mean = pure_ ? first_ : sum_ / static_cast<double>(weight_) / scale_;
    emit_(Centroid{std::clamp(mean, first_, last_) + 0.0, weight_, pure_});
    passed_ += weight_;
  }

 private:
  std::uint64_t room() const { return limit_ - std::min(limit_, weight_); }

  // The arcsine scale function in the middle. Near the ends a centroid takes at most a fifth of the
  // weight beyond it, so that even the furthest tails keep their relative accuracy.
  void start_at(double value) {
    finish();
    const auto before = static_cast<double>(passed_);
    const auto after = static_cast<double>(total_ - passed_);
    const double limit =
        std::min(reach_ * std::sqrt(before * after), 0.2 * std::min(before, after));
    limit_ = std::isinf(value) ? 0 : static_cast<std::uint64_t>(limit);
    first_ = value;
    sum_ = 0;
    weight_ = 0;
    pure_ = true;
  }

  Emit emit_;
  std::uint64_t total_;
  double reach_;
  double scale_;
  std::uint64_t passed_ = 0;

  // The centroid that is being built.
  double sum_ = 0;
  double first_ = 0;
  double last_ = 0;
  std::uint64_t weight_ = 0;
  std::uint64_t limit_ = 0;
  bool pure_ = false;
};

}  // namespace sketchline::t_digest
