// Quantiles within a relative error.
#pragma once

#include <cstdint>

#include "sketchline/detail/core/base/vector.h"
#include "sketchline/quantile_sketch.h"

namespace sketchline {

/// Every quantile is within `relative_error` of the true one, for certain, for negative values too.
/// Zero is exact, and magnitudes below 2.3e-308 count as zero. Its bytes do not depend on the order
/// of adds or merges.
///
/// It never drops or joins buckets. It takes 16 KB, and 4 / `relative_error` bytes for each power
/// of two that the values touch; a sketch or a power of few values takes less. `merge` needs the
/// same error.
class DDSketch final : public QuantileSketch<DDSketch> {
 public:
  struct Options {
    /// From 0.00001 to below 1.
    double relative_error = 0.01;
    std::uint64_t seed = default_seed;
    std::pmr::memory_resource* memory = system_memory();
    Backend backend = {};
  };

  DDSketch();
  explicit DDSketch(const Options& options);
  DDSketch(const DDSketch&) = default;
  DDSketch(DDSketch&&) noexcept = default;
  DDSketch& operator=(const DDSketch& other) { return *this = DDSketch(other); }
  DDSketch& operator=(DDSketch&&) noexcept = default;

  /// The estimated value at index floor(q x (count - 1)) of the sorted values.
  double quantile(double q) const { return quantile_bounds(q).estimate; }
  /// The same, with bounds that are certain.
  Bounds quantile_bounds(double q) const override;

  /// The estimated share of the values that are at most `value`.
  double rank(double value) const { return rank_bounds(value).estimate; }
  /// The same, with bounds that are certain.
  Bounds rank_bounds(double value) const override;

  /// What the buckets guarantee, which is at most what was asked for.
  double relative_error() const noexcept;
  std::size_t size_bytes() const noexcept override;

  static const Kind description;

 private:
  friend class QuantileSketch<DDSketch>;

  struct Bucket {
    std::uint64_t id;
    std::uint64_t count;
  };

  /// The buckets in use, in ascending order, of a sketch or an octave that has seen little.
  struct List {
    detail::Vector<Bucket> buckets;
    std::uint32_t adds = 0;
    std::uint32_t octave = 0;

    void add(Bucket bucket);
    void reserve(std::size_t more);
  };

  DDSketch(std::uint32_t steps, const Runtime& runtime);
  static std::unique_ptr<Sketch> decode(detail::Decoder& in);

  std::unique_ptr<Sketch> empty_copy(std::pmr::memory_resource* memory) const override;
  void merge_state(const Sketch& same_kind) override;
  void clear_state() noexcept override;
  void encode(detail::Encoder& out) const override;
  std::vector<Property> properties() const override;
  MergeCheck compare_shape(const Sketch& same_kind) const override;
  std::size_t peak_bytes() const noexcept override;

  /// Each takes values from the start until it must grow, and returns how many. It grows, and can
  /// fail, only before the first.
  std::size_t take(kernels::Values values, const std::uint64_t* weights);
  void take_one(double value, std::uint64_t weight) {
    count_in({kernels::bucket_of(value, steps_), weight});
  }

  void count_in(Bucket bucket);
  void leave_first_adds();
  /// Makes sure that so many adds to the bucket's octave need no memory. Returns the octave's list,
  /// or null if it has a place in `counts_`.
  List* make_room_for(std::uint64_t id, std::size_t adds);
  /// Calls `visit(bucket)` for those in use, from the lowest value up, until it returns false.
  template <class Visit>
  void for_each_bucket(Visit visit) const;
  template <class Visit>
  void for_each_in_octaves(Visit visit) const;

  /// All the buckets, until the sketch has `octaves_`.
  List first_adds_;
  /// From then on, those of the octaves that have no place in `counts_`, in the order of octaves.
  detail::Vector<List> thin_octaves_;
  detail::Vector<std::uint32_t> octaves_;
  detail::Vector<std::uint64_t> counts_;
  std::uint32_t steps_;
};

}  // namespace sketchline
