// Was this key seen?
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "sketchline/detail/buffer.h"
#include "sketchline/filter.h"
#include "sketchline/layout.h"

namespace sketchline {

/// A set that may say "present" for a key that it was never given, but never "absent" for one that
/// it was. Its bytes do not depend on the order of adds or merges. Adds never allocate.
///
/// `merge` is the union, and needs filters of the same shape.
class BloomFilter final : public FilterOf<BloomFilter> {
 public:
  /// Give `capacity`, or else `bits` and `probes`.
  struct Options {
    /// The number of different keys up to which the rate holds.
    std::optional<std::uint64_t> capacity = {};
    /// The false-positive rate. The default is 0.01.
    std::optional<double> fpr = {};
    /// The size, for studies. A blocked filter rounds it up to whole lines.
    std::optional<std::uint64_t> bits = {};
    /// The bits per key, from 1 to 64. Only a multiple of 8 can be blocked.
    std::optional<std::uint64_t> probes = {};
    std::uint64_t seed = default_seed;
    /// Automatic is blocked wherever `probes` allows.
    Layout layout = Layout::automatic;
    std::pmr::memory_resource* memory = system_memory();
    Backend backend = {};
  };

  explicit BloomFilter(const Options& options);
  BloomFilter(const BloomFilter&) = default;
  BloomFilter(BloomFilter&&) noexcept = default;
  BloomFilter& operator=(const BloomFilter& other) { return *this = BloomFilter(other); }
  BloomFilter& operator=(BloomFilter&&) noexcept = default;
  ~BloomFilter() override = default;

  /// The memory that a filter with these options takes.
  static std::size_t bytes_for(const Options& options);

  void add(const KeyRef& key) noexcept { add(hasher().prepare(key)); }
  void add(const HashedKey& key) {
    const std::uint64_t hash = hasher().bits_of(key);
    record(key.kind);
    ops_->add_one(shape_, words(), hash);
  }
  void add(const Keys& keys) { add_batch(keys, nullptr); }

  /// Adds `key`, and returns true if it certainly had not been added before.
  bool add_if_new(const KeyRef& key) noexcept;

  /// Adds the keys in order, and writes 1 to `is_new[i]` if `keys[i]` certainly had not been added
  /// before, even earlier in this batch. Null keys give 0.
  void add_if_new(const Keys& keys, std::span<std::uint8_t> is_new);

  /// True if `key` may have been added, false if it certainly was not.
  bool contains(const KeyRef& key) const noexcept {
    return ops_->contains_one(shape_, words(), hash_of(key));
  }

  bool contains(const HashedKey& key) const {
    return ops_->contains_one(shape_, words(), hasher().bits_of(key));
  }
  using FilterOf::contains;

  /// Keeps every key that both filters hold. It has the same needs as `merge`.
  void intersect(const BloomFilter& other);

  /// Shrinks to the smallest whole fraction of the size at which the current rate is at most `fpr`,
  /// by default the rate that was asked for. Keeps every key, and lowers `capacity` to match.
  void fold(std::optional<double> fpr = {});

  /// The estimated number of different keys. After `intersect` it is an upper bound.
  double estimate() const noexcept;

  /// The same with bounds. The upper one is infinite when the filter is too full to tell.
  Bounds bounds(double confidence = default_confidence) const;

  /// The chance that `contains` is true for a key that was not added, read from the present bits.
  double current_fpr() const noexcept;

  /// What the filter was sized for; nothing if it was given `bits` and `probes`.
  std::optional<std::uint64_t> capacity() const noexcept;
  std::optional<double> fpr() const noexcept;

  std::uint64_t bits() const noexcept { return shape_.bits; }
  std::uint32_t probes() const noexcept { return shape_.probes; }
  Layout layout() const noexcept { return shape_.blocked() ? Layout::blocked : Layout::classic; }
  std::size_t size_bytes() const noexcept override { return table_.size(); }

  static const Kind description;

  /// For the library's own use: a shape, and what it was sized for, or zeros.
  struct Plan {
    kernels::BloomShape shape;
    std::uint64_t capacity = 0;
    double fpr = 0;
  };

 private:
  friend class ConcurrentBloomFilter;
  friend class CountingBloom;
  friend class ParquetBloom;
  friend class ScalableBloom;

  BloomFilter(const Plan& plan, std::uint64_t seed, const Runtime& runtime);
  BloomFilter(const Plan& plan, std::uint64_t seed, Backend backend, detail::Buffer table);
  static std::unique_ptr<Sketch> decode(detail::Decoder& in);
  static BloomFilter decode_cells(detail::Decoder& in, bool counting);

  std::unique_ptr<Sketch> empty_copy(std::pmr::memory_resource* memory) const override;
  void add_batch(const Keys& keys, const std::uint64_t* weights) override;
  void merge_state(const Sketch& same_kind) override;
  void clear_state() noexcept override;
  void encode(detail::Encoder& out) const override;
  std::vector<Property> properties() const override;
  Health examine(double confidence) const override;
  detail::Sharing sharing() const noexcept override;
  void find(kernels::Hashes hashes, std::uint8_t* found) const override;
  void fetch(kernels::Hashes hashes) const noexcept override {
    ops_->prefetch(shape_, words(), hashes);
  }
  Bounds distinct(double confidence) const override { return bounds(confidence); }
  std::optional<std::uint64_t> sized_for() const noexcept override { return capacity(); }
  std::size_t add_part(kernels::Hashes hashes, const std::uint64_t* weights,
                       detail::Part part) override;

  /// Throws unless the shapes agree, and settles what the combined filter is sized for.
  void join_plans(const BloomFilter& other);
  std::uint64_t* words() noexcept { return table_.data<std::uint64_t>(); }
  const std::uint64_t* words() const noexcept { return table_.data<std::uint64_t>(); }

  detail::Buffer table_;
  kernels::BloomShape shape_;
  const kernels::BloomOps* ops_;
  std::uint64_t capacity_;
  double fpr_;
  bool intersected_ = false;
};

}  // namespace sketchline
