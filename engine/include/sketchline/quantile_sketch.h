// What the quantile sketches have in common.
#pragma once

#include <cstdint>
#include <limits>

#include "sketchline/kernels/quantiles.h"
#include "sketchline/sketch.h"

namespace sketchline {

namespace detail {

/// Whether several integers of 64 bits round to this double.
constexpr bool may_be_rounded(double value) {
  return (value >= 0x1p53 && value <= 0x1p64) || (value <= -0x1p53 && value >= -0x1p63);
}

/// The exact facts about a stream of values.
struct ValueStats {
  std::uint64_t count = 0;
  std::uint64_t nans = 0;
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();

  /// Whether an integer that was counted as this double may lie outside the extremes.
  bool may_miss(double nearest) const {
    return (nearest <= least || nearest >= most) && may_be_rounded(nearest);
  }
  /// Moves them outwards, if it does.
  void cover(kernels::Number integer);
};

}  // namespace detail

/// Values are numbers of any type, read as doubles. Infinities are values. NaN is a missing value:
/// it is counted apart, and has no place in the order. The seed is not used.
///
/// Adds allocate as the sketch grows. An add throws, and changes nothing, if a key is not a number
/// or the count would pass 2^64 - 1. If there is no memory, a batch is counted in part.
template <class Self>
class QuantileSketch : public SketchOf<Self, Adding, Weighted, Quantiles, Sharded> {
 public:
  template <Numeric T>
  void add(T value, Weight weight = 1) {
    const auto nearest = static_cast<double>(value);
    add_one(nearest, weight.value());
    if constexpr (std::integral<T> && sizeof(T) == 8) {
      if (stats_.may_miss(nearest) && weight.value() != 0) [[unlikely]]
        stats_.cover(kernels::Number::of(value));
    }
  }
  /// Null rows and their weights are skipped.
  void add(const Keys& values) { add_batch(values, nullptr); }
  void add(const Keys& values, Weights weights) {
    add_batch(values, detail::one_for_each(values, weights));
  }

  /// The number of values, or the sum of their weights. Both are exact.
  std::uint64_t total() const noexcept final { return stats_.count; }
  std::uint64_t nan_count() const noexcept { return stats_.nans; }
  /// Exact, but for an integer that no double holds, which is rounded outwards. These throw if
  /// there are no values, as `quantile` and `rank` do.
  double min() const;
  double max() const;

 protected:
  explicit QuantileSketch(Backend backend) noexcept
      : QuantileSketch::SketchOf(default_seed, backend) {}

  /// The index of quantile `q` among the sorted values.
  std::uint64_t index_of(double q) const;
  /// Throws unless `value` can be ranked.
  void require_rankable(double value) const;
  std::vector<Property> with_stats(std::vector<Property> properties) const;
  /// The stats of both sketches. Throws if it would overflow.
  detail::ValueStats stats_with(const Self& other) const;

  detail::ValueStats stats_;

 private:
  void add_one(double value, std::uint64_t weight);
  void add_key(const KeyRef& key, std::uint64_t weight) final;
  /// Adds the chunk of rows from `first` on. Returns extremes that hold them, or the stats's.
  kernels::Extremes add_chunk(const Keys& values, std::size_t first, const std::uint64_t* weights);
  /// `known` are the extremes of all the values, or null.
  void feed(kernels::Values values, const std::uint64_t* weights, const kernels::Extremes* known);
  void add_batch(const Keys& values, const std::uint64_t* weights) final;
  KeyUse key_use() const noexcept final { return KeyUse::number; }
  std::uint64_t weight_room() const final { return ~(stats_.count + stats_.nans); }
};

}  // namespace sketchline
