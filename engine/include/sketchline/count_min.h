// How often was this key seen?
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "sketchline/detail/families/count_min_table.h"
#include "sketchline/detail/families/key_table.h"
#include "sketchline/layout.h"

namespace sketchline {

/// A counter for every key in fixed memory. An estimate is never too low. With a probability of at
/// least 1 - delta it is too high by at most epsilon x `total()`.
///
/// Counters start at 32 bits. The add or merge that would overflow one widens them all to 64, which
/// doubles the memory; without `top`, no other add allocates. `merge` needs the same shape and
/// update rule, and `top` in both sketches or in neither.
class CountMin final : public SketchOf<CountMin, Adding, Weighted, Frequency, HeavyHitters,
                                       Partitioned, Prefetching, Viewable> {
 public:
  enum class Update : std::uint8_t {
    conservative,  ///< Raises only the counters that must rise. More accurate; depends on order.
    plain,         ///< Adds to every counter. Independent of order.
  };

  /// Give one of `epsilon`, `bytes` and `width`. With none, epsilon is 0.0001.
  struct Options {
    /// The error, as a share of the total weight.
    std::optional<double> epsilon = {};
    /// The chance that one estimate has a greater error. The default is 0.01.
    std::optional<double> delta = {};
    /// The most memory to start with.
    std::optional<std::uint64_t> bytes = {};
    /// Counters per row, for studies.
    std::optional<std::uint64_t> width = {};
    /// Rows, from 1 to 64. The default is 4 with `width`, and otherwise what suits `delta`.
    std::optional<std::uint64_t> depth = {};
    /// Keeps this many of the hottest keys, for `top`. Adds then allocate as those change.
    std::uint64_t top = 0;
    std::uint64_t seed = default_seed;
    /// Automatic is blocked from 128 KB up, if the depth is even and the width a multiple of 8.
    Layout layout = Layout::automatic;
    Update update = Update::conservative;
    /// Starts with 64-bit counters, so that no add allocates.
    bool wide = false;
    std::pmr::memory_resource* memory = system_memory();
    Backend backend = {};
  };

  CountMin();
  explicit CountMin(const Options& options);
  /// Takes over counters that were raised by the hashes of `hasher`.
  CountMin(detail::CountMinTable table, const Hasher& hasher, double delta) noexcept
      : SketchOf(hasher.seed(), hasher.backend()), table_(std::move(table)), delta_(delta) {}
  CountMin(const CountMin&) = default;
  CountMin(CountMin&&) noexcept = default;
  CountMin& operator=(const CountMin& other) { return *this = CountMin(other); }
  CountMin& operator=(CountMin&&) noexcept = default;

  /// The memory that the counters of a sketch with these options start with.
  static std::size_t bytes_for(const Options& options);

  /// Throws, and changes nothing, if the total would pass 2^64 - 1.
  void add(const KeyRef& key, Weight weight = 1) {
    if (!add_quickly(hasher().prepare(key), weight.value())) [[unlikely]]
      add_slowly(key, weight.value());
  }
  template <detail::CString P, std::integral N>
  void add(const P& p, N n) = delete;  // Write std::string_view(p, n), or Weight(n).
  /// The same, for a sketch without `top`.
  void add(const HashedKey& key, Weight weight = 1) {
    if (!add_quickly(key, weight.value())) [[unlikely]]
      add_slowly(key, weight.value());
  }

  /// Null keys and their weights are skipped. Throws, and changes nothing, if the total would pass
  /// 2^64 - 1. If there is no memory to widen the counters, the keys before that point are counted.
  void add(const Keys& keys) { add_batch(keys, nullptr); }
  void add(const Keys& keys, Weights weights) {
    add_batch(keys, detail::one_for_each(keys, weights));
  }

  /// The estimated sum of the weights of `key`.
  std::uint64_t estimate(const KeyRef& key) const noexcept { return table_.estimate(hash_of(key)); }
  std::uint64_t estimate(const HashedKey& key) const {
    return table_.estimate(hasher().bits_of(key));
  }

  /// Writes the estimate for `keys[i]` to `counts[i]`. Null keys give 0.
  void estimate(const Keys& keys, std::span<std::uint64_t> counts) const { query(keys, counts); }

  /// The estimate with bounds. The upper bound is the estimate itself, and is certain.
  CountBounds bounds(const KeyRef& key, double confidence = default_confidence) const override;

  /// The `count` hottest keys, with their estimates. Throws unless `Options::top` is at least
  /// `count`.
  TopKeys top(std::size_t count, double confidence = default_confidence) const;
  TopKeys above(double share, Avoid avoid = Avoid::false_negatives) const override;

  std::uint64_t total() const noexcept override { return table_.total(); }

  /// The least epsilon that is proved for this table at `delta`, by default the sketch's own.
  double epsilon(std::optional<double> delta = {}) const;
  double delta() const noexcept { return delta_; }

  std::uint32_t width() const noexcept { return table_.shape().width; }
  std::uint32_t depth() const noexcept { return table_.shape().depth; }
  Layout layout() const noexcept {
    return table_.shape().blocked ? Layout::blocked : Layout::classic;
  }
  Update update() const noexcept {
    return table_.form().plain_update ? Update::plain : Update::conservative;
  }
  /// Whether the counters have 64 bits.
  bool wide() const noexcept { return table_.wide(); }
  std::size_t size_bytes() const noexcept override {
    return table_.size_bytes() + (hottest_ ? hottest_->size_bytes() : 0);
  }

  /// The counters, for structures that are built on a sketch without `top`.
  detail::CountMinTable& table() noexcept { return table_; }
  const detail::CountMinTable& table() const noexcept { return table_; }

  static const Kind description;

 private:
  static std::unique_ptr<Sketch> decode(detail::Decoder& in);

  const Ability* find_ability(AbilitySet wanted) const noexcept override;
  void add_batch(const Keys& keys, const std::uint64_t* weights) override;
  void add_key(const KeyRef& key, std::uint64_t weight) override { add(key, weight); }
  KeyUse key_use() const noexcept override {
    return hottest_ ? KeyUse::hash_and_key : KeyUse::hash;
  }
  std::uint64_t query(const KeyRef& key) const override { return estimate(key); }
  void query(const Keys& keys, std::span<std::uint64_t> counts) const override;
  TopKeys commonest(std::size_t count) const override {
    return top(std::min(count, hottest_count()));
  }
  void prefetch_hashes(kernels::Hashes hashes) const noexcept override { table_.prefetch(hashes); }
  MergeCheck compare_shape(const Sketch& same_kind) const override;
  void merge_state(const Sketch& same_kind) override;
  std::unique_ptr<Sketch> empty_copy(std::pmr::memory_resource* memory) const override;
  std::size_t peak_bytes() const noexcept override;
  bool depends_on_order() const noexcept override { return hottest_ || update() != Update::plain; }
  std::size_t add_part(kernels::Hashes hashes, const std::uint64_t* weights, Part part) override {
    return table_.add(hashes, weights, part);
  }
  void make_room() override { table_.widen(); }
  void record_weight(std::uint64_t weight) noexcept override { table_.record_weight(weight); }
  void clear_state() noexcept override;
  void encode(detail::Encoder& out) const override;
  std::vector<Property> properties() const override;
  Health health(double confidence) const override;

  [[gnu::always_inline]] bool add_quickly(const HashedKey& key, std::uint64_t weight) {
    if (!table_.try_add(hasher().bits_of(key), weight)) [[unlikely]]
      return false;
    record(key.kind);
    return true;
  }
  void add_slowly(Key key, std::uint64_t weight);
  void add_slowly(const HashedKey& key, std::uint64_t weight);
  CountBounds bounds_of(std::uint64_t hash, double confidence) const;

  void keep_hottest(std::size_t count, std::pmr::memory_resource* memory);
  std::size_t hottest_count() const noexcept { return hottest_ ? hottest_->capacity() : 0; }

  detail::CountMinTable table_;
  double delta_;
  std::optional<detail::KeyTable> hottest_;
};

}  // namespace sketchline
