// Which keys are the commonest?
#pragma once

#include <cstddef>
#include <cstdint>

#include "sketchline/detail/families/key_table.h"
#include "sketchline/sketch.h"

namespace sketchline {

/// Heavy hitters, with the guarantee of Misra-Gries and Space-Saving: every key with more than
/// `total() / capacity` of the weight is kept, and its bounds are no further apart than that. The
/// bounds are certain, whatever the keys and their order.
///
/// It allocates as it grows, up to three times `capacity` keys. `merge` leaves the lower capacity.
class TopK final : public SketchOf<TopK, Adding, Weighted, Frequency, HeavyHitters, Sharded> {
 public:
  static constexpr std::uint64_t max_capacity = detail::KeyTable::max_capacity;

  struct Options {
    /// From 1 to 2^26. The default tells the 20th key of a Zipf 1.0 stream from the 21st.
    std::uint64_t capacity = 8192;
    std::uint64_t seed = default_seed;
    std::pmr::memory_resource* memory = system_memory();
    Backend backend = {};
  };

  TopK();
  explicit TopK(const Options& options);
  TopK(const TopK&) = default;
  TopK(TopK&&) noexcept = default;
  TopK& operator=(const TopK& other) { return *this = TopK(other); }
  TopK& operator=(TopK&&) noexcept = default;

  /// Null keys and their weights are skipped. Throws, and changes nothing, if the total would pass
  /// 2^64 - 1. If there is no memory to grow, the keys before that point are counted.
  void add(const KeyRef& key, Weight weight = 1);
  template <detail::CString P, std::integral N>
  void add(const P& p, N n) = delete;  // Write std::string_view(p, n), or Weight(n).
  void add(const Keys& keys) { add_batch(keys, nullptr); }
  void add(const Keys& keys, Weights weights) {
    add_batch(keys, detail::one_for_each(keys, weights));
  }

  /// The `count` commonest keys. They are ranked by the weight that was seen while each was
  /// kept, which is the lower bound.
  TopKeys top(std::size_t count) const;

  /// A share of 1 / capacity or more never throws.
  TopKeys above(double share, Avoid avoid = Avoid::false_negatives) const override;

  /// The count of any key, never too low: the upper of its `bounds`.
  std::uint64_t estimate(const KeyRef& key) const noexcept { return bounds(key).upper; }
  void estimate(const Keys& keys, std::span<std::uint64_t> counts) const { query(keys, counts); }

  /// The count of any key, kept or not. The bounds are certain at any `confidence`.
  CountBounds bounds(const KeyRef& key, double confidence = 1) const noexcept override;

  /// The widest that any key's bounds are.
  std::uint64_t error_bound() const noexcept { return table_.floor(); }
  std::uint64_t total() const noexcept override { return total_; }
  std::uint64_t capacity() const noexcept { return table_.capacity(); }
  std::size_t size_bytes() const noexcept override { return table_.size_bytes(); }

  static const Kind description;

 private:
  static std::unique_ptr<Sketch> decode(detail::Decoder& in);

  std::unique_ptr<Sketch> empty_copy(std::pmr::memory_resource* memory) const override;
  void add_batch(const Keys& keys, const std::uint64_t* weights) override;
  void merge_state(const Sketch& same_kind) override;
  void clear_state() noexcept override;
  void encode(detail::Encoder& out) const override;
  std::vector<Property> properties() const override;
  Health health(double /*confidence*/) const override { return {.error_bound = error_bound()}; }
  void add_key(const KeyRef& key, std::uint64_t weight) override { add(key, weight); }
  KeyUse key_use() const noexcept override { return KeyUse::hash_and_key; }
  std::uint64_t query(const KeyRef& key) const override { return estimate(key); }
  void query(const Keys& keys, std::span<std::uint64_t> answers) const override;
  TopKeys commonest(std::size_t count) const override { return top(count); }
  MergeCheck compare_shape(const Sketch& other) const override {
    return {capacity() == as_self(other).capacity()};
  }
  std::size_t peak_bytes() const noexcept override { return table_.typical_peak_bytes(); }
  bool depends_on_order() const noexcept override { return true; }

  detail::KeyTable table_;
  std::uint64_t total_ = 0;
};

}  // namespace sketchline
