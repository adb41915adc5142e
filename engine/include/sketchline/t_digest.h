// Quantiles with a small error in rank, smallest at the tails.
#pragma once

#include <cstdint>

#include "sketchline/detail/core/base/vector.h"
#include "sketchline/quantile_sketch.h"

namespace sketchline {

namespace detail {
struct Centroid {
  double mean;
  std::uint64_t weight;
  /// Whether all its values are equal, so that there is nothing to interpolate.
  bool pure;
};
}  // namespace detail

/// A merging t-digest. Its error is empirical: there is no proof, and it depends on the order of
/// the values. It suits values that lie in a narrow range far from zero, where a relative error
/// says little; otherwise prefer `DDSketch`.
///
/// Quantiles never decrease, and lie from `min()` to `max()`. `merge` leaves the lower compression.
class TDigest final : public QuantileSketch<TDigest> {
 public:
  struct Options {
    /// From 10 to 10,000: about the number of centroids, beside some hundred for the tails.
    std::uint64_t compression = 200;
    std::uint64_t seed = default_seed;
    std::pmr::memory_resource* memory = system_memory();
    Backend backend = {};
  };

  TDigest();
  explicit TDigest(const Options& options);
  TDigest(const TDigest&) = default;
  TDigest(TDigest&&) noexcept = default;
  TDigest& operator=(const TDigest& other) { return *this = TDigest(other); }
  TDigest& operator=(TDigest&&) noexcept = default;

  /// The estimated value at index floor(q x (count - 1)) of the sorted values.
  double quantile(double q) const;
  /// The estimated share of the values that are at most `value`.
  double rank(double value) const;
  /// The same two, with the only bounds that are certain: those that the extremes give.
  Bounds quantile_bounds(double q) const override { return {quantile(q), min(), max(), 1}; }
  Bounds rank_bounds(double value) const override {
    return {rank(value), value >= max() ? 1.0 : 0.0, value < min() ? 0.0 : 1.0, 1};
  }

  std::uint64_t compression() const noexcept { return compression_; }
  std::size_t size_bytes() const noexcept override {
    return bytes_of(centroids_, spare_, units_, weighted_);
  }

  static const Kind description;

 private:
  friend class QuantileSketch<TDigest>;
  using Centroid = detail::Centroid;

  static std::unique_ptr<Sketch> decode(detail::Decoder& in);

  std::unique_ptr<Sketch> empty_copy(std::pmr::memory_resource* memory) const override;
  void merge_state(const Sketch& same_kind) override;
  void clear_state() noexcept override;
  void encode(detail::Encoder& out) const override;
  std::vector<Property> properties() const override;
  MergeCheck compare_shape(const Sketch& other) const override {
    return {compression_ == as_self(other).compression_};
  }
  std::size_t peak_bytes() const noexcept override;
  bool depends_on_order() const noexcept override { return true; }

  /// Each takes values from the start until it must grow, and returns how many. It grows, and can
  /// fail, only before the first.
  std::size_t take(kernels::Values values, const std::uint64_t* weights);
  void take_one(double value, std::uint64_t weight);

  /// Calls `emit(centroid)`, in order, for the centroids that take in the waiting values.
  template <class Emit>
  void for_each_centroid(Emit emit) const;
  /// Calls `visit(index, value)`, in order, for the points between which quantiles are
  /// interpolated.
  template <class Visit>
  void for_each_knot(Visit visit) const;
  bool put_waiting(double value, std::uint64_t weight, bool may_grow);
  bool must_absorb() const noexcept;
  void absorb_waiting();

  detail::Vector<Centroid> centroids_;
  detail::Vector<Centroid> spare_;
  /// Values that wait to be sorted in: those of weight 1, and the others.
  detail::Vector<double> units_;
  detail::Vector<Centroid> weighted_;
  std::uint32_t compression_;
};

}  // namespace sketchline
