// How often was this key seen?
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "sketchline/detail/buffer.h"
#include "sketchline/detail/key_table.h"
#include "sketchline/layout.h"
#include "sketchline/sketch.h"

namespace sketchline {

namespace detail {
struct Chunk;
}

/// A counter for every key in fixed memory. An estimate is never too low. With a probability of at
/// least 1 - delta it is too high by at most epsilon x `total()`.
///
/// Counters start at 32 bits. The add or merge that would overflow one widens them all to 64, which
/// doubles the memory; without `top`, no other add allocates. `merge` needs the same shape and
/// update rule, and `top` in both sketches or in neither.
class CountMin final : public SketchOf<CountMin> {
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
  CountMin(const CountMin&) = default;
  CountMin(CountMin&&) noexcept = default;
  CountMin& operator=(const CountMin& other) { return *this = CountMin(other); }
  CountMin& operator=(CountMin&&) noexcept = default;
  ~CountMin() override = default;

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
  void add(const Keys& keys, Weights weights);

  /// The estimated sum of the weights of `key`.
  std::uint64_t estimate(const KeyRef& key) const noexcept {
    return ops_->estimate_one(shape_, table_.data<void>(), hash_of(key));
  }

  std::uint64_t estimate(const HashedKey& key) const {
    return ops_->estimate_one(shape_, table_.data<void>(), hasher().bits_of(key));
  }

  /// Writes the estimate for `keys[i]` to `counts[i]`. Null keys give 0.
  void estimate(const Keys& keys, std::span<std::uint64_t> counts) const;

  /// The estimate with bounds. The upper bound is the estimate itself, and is certain.
  CountBounds bounds(const KeyRef& key, double confidence = default_confidence) const;

  /// The `count` hottest keys, with their estimates. Throws unless `Options::top` is at least
  /// `count`.
  TopKeys top(std::size_t count, double confidence = default_confidence) const;

  /// The exact sum of all weights.
  std::uint64_t total() const noexcept { return total_; }

  /// The least epsilon that is proved for this table at `delta`, by default the sketch's own.
  double epsilon(std::optional<double> delta = {}) const;
  double delta() const noexcept { return delta_; }

  std::uint32_t width() const noexcept { return shape_.width; }
  std::uint32_t depth() const noexcept { return shape_.depth; }
  Layout layout() const noexcept { return shape_.blocked ? Layout::blocked : Layout::classic; }
  Update update() const noexcept { return rule_; }
  /// Whether the counters have 64 bits.
  bool wide() const noexcept { return wide_; }
  std::size_t size_bytes() const noexcept override {
    return table_.size() + (hottest_ ? hottest_->size_bytes() : 0);
  }

  Abilities abilities() const noexcept override;

  static const Kind description;

  /// For the library's own use.
  struct Plan {
    kernels::CountMinShape shape;
    double delta;
    Update update;
    bool wide;
    std::uint64_t top;
  };

 private:
  friend class ConcurrentCountMin;
  friend class RateLimiter;

  CountMin(const Plan& plan, std::uint64_t seed, const Runtime& runtime);
  CountMin(const Plan& plan, std::uint64_t seed, const Runtime& runtime, detail::Buffer table);
  static std::unique_ptr<Sketch> decode(detail::Decoder& in);

  std::unique_ptr<Sketch> empty_copy(std::pmr::memory_resource* memory) const override;
  void add_batch(const Keys& keys, const std::uint64_t* weights) override;
  void merge_state(const Sketch& same_kind) override;
  void clear_state() noexcept override;
  void encode(detail::Encoder& out) const override;
  std::vector<Property> properties() const override;
  Health examine(double confidence) const override;
  detail::Sharing sharing() const noexcept override;
  std::uint64_t total_weight() const override { return total(); }
  void answer(const Keys& keys, std::span<std::uint64_t> answers) const override {
    estimate(keys, answers);
  }
  std::size_t add_part(kernels::Hashes hashes, const std::uint64_t* weights,
                       detail::Part part) override;
  TopKeys list_top(std::size_t count) const override {
    return top(std::min(count, hottest_count()));
  }
  void fetch(kernels::Hashes hashes) const noexcept override {
    ops_->prefetch(shape_, table_.data<void>(), hashes);
  }
  void make_room() override;
  void record_weight(std::uint64_t weight) noexcept override { total_ += weight; }

  /// Adds the weight unless the estimate would then pass `limit`. There are no hottest keys.
  bool add_up_to(std::uint64_t hash, std::uint64_t weight, std::uint64_t limit);
  [[gnu::always_inline]] bool add_quickly(const HashedKey& key, std::uint64_t weight) {
    const std::uint64_t total = total_ + weight;
    if (total < total_ || total > quick_total_ ||
        !update_->add_one(shape_, table_.data<void>(), hasher().bits_of(key), weight))
        [[unlikely]] {
      return false;
    }
    total_ = total;
    record(key.kind);
    return true;
  }
  void add_hash(std::uint64_t hash, std::uint64_t weight);
  void note_hot(std::uint64_t hash, const KeyRef& key, std::uint64_t count);
  void add_slowly(Key key, std::uint64_t weight);
  void add_slowly(const HashedKey& key, std::uint64_t weight);
  /// Applies the hashes until a counter would overflow, and returns how many it applied.
  std::size_t apply(const Keys& keys, const detail::Chunk& chunk, std::size_t done,
                    const std::uint64_t* weights);
  std::size_t hottest_count() const noexcept { return hottest_ ? hottest_->capacity() : 0; }
  CountBounds bounds_of(std::uint64_t hash, double confidence) const;
  void use_counters(bool wide) noexcept;
  /// Picks the quickest update that is safe up to this total.
  void prepare_for(std::uint64_t total) noexcept;

  detail::Buffer table_;
  kernels::CountMinShape shape_;
  const kernels::CountMinOps* ops_ = nullptr;
  const kernels::CountMinOps::Update* update_ = nullptr;
  std::uint64_t total_ = 0;
  /// Up to this total, a single key can go straight to `update_`.
  std::uint64_t quick_total_ = 0;
  double delta_;
  Update rule_;
  bool starts_wide_;
  bool wide_ = false;
  std::optional<detail::KeyTable> hottest_;
};

}  // namespace sketchline
