// Was this key seen?
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "sketchline/detail/families/bloom_table.h"
#include "sketchline/layout.h"

namespace sketchline {

/// A set that may say "present" for a key that it was never given, but never "absent" for one that
/// it was. Its bytes do not depend on the order of adds or merges. Adds never allocate.
///
/// `merge` is the union, and needs filters of the same shape.
class BloomFilter final
    : public SketchOf<BloomFilter, Deduplicating, Membership, Cardinality, Partitioned,
                      Intersecting, Folding, FixedCapacity, Prefetching, Viewable> {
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
  /// Takes over a table of bits that were set by the hashes of `hasher`.
  BloomFilter(detail::BloomTable table, const Hasher& hasher) noexcept
      : SketchOf(hasher.seed(), hasher.backend()), table_(std::move(table)) {}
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
    table_.add(hash);
  }
  void add(const Keys& keys) { add_batch(keys, nullptr); }

  /// Adds `key`, and returns true if it certainly had not been added before.
  bool add_if_new(const KeyRef& key) noexcept;
  void add_if_new(const Keys& keys, std::span<std::uint8_t> is_new) override;

  /// True if `key` may have been added, false if it certainly was not.
  bool contains(const KeyRef& key) const noexcept { return table_.contains(hash_of(key)); }
  bool contains(const HashedKey& key) const { return table_.contains(hasher().bits_of(key)); }
  void contains(const Keys& keys, std::span<std::uint8_t> found) const override {
    table_.contains(keys, hasher(), found);
  }

  /// Keeps every key that both filters hold. It has the same needs as `merge`.
  void intersect(const Sketch& other) override;

  /// Shrinks to the smallest whole fraction of the size at which the current rate is at most `fpr`,
  /// by default the rate that was asked for. Keeps every key, and lowers `capacity` to match.
  void fold(std::optional<double> fpr = {}) override;

  /// The estimated number of different keys. After `intersect` it is an upper bound.
  double estimate() const noexcept { return table_.estimate(); }

  /// The same with bounds. The upper one is infinite when the filter is too full to tell.
  Bounds bounds(double confidence = default_confidence) const override {
    return table_.bounds(confidence);
  }

  /// The chance that `contains` is true for a key that was not added, read from the present bits.
  double current_fpr() const noexcept { return table_.current_fpr(); }

  /// What the filter was sized for; nothing if it was given `bits` and `probes`.
  std::optional<std::uint64_t> capacity() const noexcept { return table_.capacity(); }
  std::optional<double> fpr() const noexcept {
    return capacity() ? std::optional(table_.size().fpr) : std::nullopt;
  }

  std::uint64_t bits() const noexcept { return table_.shape().bits; }
  std::uint32_t probes() const noexcept { return table_.shape().probes; }
  Layout layout() const noexcept {
    return table_.shape().blocked() ? Layout::blocked : Layout::classic;
  }
  std::size_t size_bytes() const noexcept override { return table_.bytes().size(); }

  /// The bits, for structures that are built on a filter.
  detail::BloomTable& table() noexcept { return table_; }
  const detail::BloomTable& table() const noexcept { return table_; }

  static const Kind description;

 private:
  void add_batch(const Keys& keys, const std::uint64_t* weights) override;
  void add_key(const KeyRef& key, std::uint64_t /*weight*/) override { add(key); }
  std::uint64_t query(const KeyRef& key) const override { return contains(key) ? 1 : 0; }
  void prefetch_hashes(kernels::Hashes hashes) const noexcept override { table_.prefetch(hashes); }
  std::optional<std::uint64_t> sized_for() const noexcept override { return capacity(); }
  MergeCheck compare_shape(const Sketch& other) const override {
    return table_.compare_shape(as_self(other).table_);
  }
  void merge_state(const Sketch& other) override { table_.merge(as_self(other).table_); }
  std::unique_ptr<Sketch> empty_copy(std::pmr::memory_resource* memory) const override;
  std::size_t peak_bytes() const noexcept override { return size_bytes(); }
  std::size_t add_part(kernels::Hashes hashes, const std::uint64_t* weights, Part part) override;
  void clear_state() noexcept override { table_.clear(); }
  void encode(detail::Encoder& out) const override { table_.encode(out); }
  std::vector<Property> properties() const override;
  Health health(double /*confidence*/) const override { return table_.health(); }

  detail::BloomTable table_;
};

}  // namespace sketchline
