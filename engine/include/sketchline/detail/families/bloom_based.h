#pragma once

#include "sketchline/detail/families/bloom_table.h"

namespace sketchline::detail {

/// What the filters that are one `BloomTable` have in common.
template <class Self, class... More>
class BloomBased : public SketchOf<Self, Membership, Cardinality, FixedCapacity, More...> {
 public:
  /// The estimated number of different keys. After an intersection it is an upper bound.
  double estimate() const noexcept { return table_.estimate(); }
  /// The same with bounds. The upper one is infinite when the filter is too full to tell.
  Bounds bounds(double confidence = default_confidence) const final {
    return table_.bounds(confidence);
  }
  /// The chance that `contains` is true for a key that was not added, read from the present cells.
  double current_fpr() const noexcept { return table_.current_fpr(); }
  std::size_t size_bytes() const noexcept final { return table_.bytes().size(); }

 protected:
  BloomBased(BloomTable table, std::uint64_t seed, Backend backend) noexcept
      : BloomBased::SketchOf(seed, backend), table_(std::move(table)) {}

  BloomTable table_;

 private:
  using Membership::query;
  std::uint64_t query(const KeyRef& key) const final { return this->as_self(*this).contains(key); }
  void add_key(const KeyRef& key, std::uint64_t /*weight*/) final {
    static_cast<Self&>(*this).add(key);
  }
  std::optional<std::uint64_t> sized_for() const noexcept final { return table_.capacity(); }
  MergeCheck compare_shape(const Sketch& other) const override {
    return table_.compare_shape(this->as_self(other).table_);
  }
  void merge_state(const Sketch& other) final { table_.merge(this->as_self(other).table_); }
  std::size_t peak_bytes() const noexcept final { return size_bytes(); }
  void clear_state() noexcept final { table_.clear(); }
  Health health(double /*confidence*/) const final { return table_.health(); }
};

}  // namespace sketchline::detail
