// Which keys are the commonest?
#pragma once

#include <cstddef>
#include <cstdint>

#include "sketchline/detail/key_table.h"
#include "sketchline/sketch.h"

namespace sketchline {

/// Heavy hitters, with the guarantee of Misra-Gries and Space-Saving: every key with more than
/// `total() / capacity` of the weight is kept, and its bounds are no further apart than that. The
/// bounds are certain, whatever the keys and their order.
///
/// It allocates as it grows, up to three times `capacity` keys. `merge` leaves the lower capacity.
class TopK final : public SketchOf<TopK> {
 public:
  static constexpr std::uint64_t max_capacity = detail::KeyTable::max_capacity;

  struct Options {
    /// From 1 to 2^26. The default tells the 20th key of a Zipf 1.0 stream from the 21st.
    std::uint64_t capacity = 8192;
    std::uint64_t seed = default_seed;
    std::pmr::memory_resource* memory = system_memory();
    Backend backend = {};
  };

  /// The mistake that a list must not make.
  enum class Avoid : std::uint8_t { false_negatives, false_positives };

  TopK();
  explicit TopK(const Options& options);
  TopK(const TopK&) = default;
  TopK(TopK&&) noexcept = default;
  TopK& operator=(const TopK& other) { return *this = TopK(other); }
  TopK& operator=(TopK&&) noexcept = default;
  ~TopK() override = default;

  /// Null keys and their weights are skipped. Throws, and changes nothing, if the total would pass
  /// 2^64 - 1. If there is no memory to grow, the keys before that point are counted.
  void add(const KeyRef& key, Weight weight = 1);
  template <detail::CString P, std::integral N>
  void add(const P& p, N n) = delete;  // Write std::string_view(p, n), or Weight(n).
  void add(const Keys& keys) { add_batch(keys, nullptr); }
  void add(const Keys& keys, Weights weights);

  /// The `count` commonest keys. They are ranked by the weight that was seen while each was
  /// kept, which is the lower bound.
  TopKeys top(std::size_t count) const;

  /// The keys with more than `share` of the total weight. Throws if false negatives must be avoided
  /// but keys of that weight may have been dropped, which a share of 1 / capacity or more rules
  /// out.
  TopKeys above(double share, Avoid avoid = Avoid::false_negatives) const;

  /// The count of any key, never too low: the upper of its `bounds`.
  std::uint64_t estimate(const KeyRef& key) const noexcept { return bounds(key).upper; }
  void estimate(const Keys& keys, std::span<std::uint64_t> counts) const { answer(keys, counts); }

  /// The count of any key, kept or not.
  CountBounds bounds(const KeyRef& key) const noexcept;

  /// The widest that any key's bounds are.
  std::uint64_t error_bound() const noexcept { return table_.floor(); }
  std::uint64_t total() const noexcept { return total_; }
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
  Health examine(double /*confidence*/) const override { return {.error_bound = error_bound()}; }
  detail::Sharing sharing() const noexcept override;
  std::uint64_t total_weight() const override { return total_; }
  void answer(const Keys& keys, std::span<std::uint64_t> answers) const override;
  TopKeys list_top(std::size_t count) const override { return top(count); }

  detail::KeyTable table_;
  std::uint64_t total_ = 0;
};

}  // namespace sketchline
