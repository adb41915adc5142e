// Was this key seen?
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "sketchline/detail/families/bloom_based.h"
#include "sketchline/layout.h"

namespace sketchline {

/// A set that may say "present" for a key that it was never given, but never "absent" for one that
/// it was. Its bytes do not depend on the order of adds or merges. Adds never allocate.
///
/// `merge` is the union, and needs filters of the same shape.
class BloomFilter final : public detail::BloomBased<BloomFilter, Deduplicating, Partitioned,
                                                    Intersecting, Folding, Prefetching, Viewable> {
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
      : BloomBased(std::move(table), hasher.seed(), hasher.backend()) {}
  BloomFilter(const BloomFilter&) = default;
  BloomFilter(BloomFilter&&) noexcept = default;
  BloomFilter& operator=(const BloomFilter& other) { return *this = BloomFilter(other); }
  BloomFilter& operator=(BloomFilter&&) noexcept = default;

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

  /// The bits, for structures that are built on a filter.
  detail::BloomTable& table() noexcept { return table_; }
  const detail::BloomTable& table() const noexcept { return table_; }

  static const Kind description;

 private:
  static std::unique_ptr<Sketch> decode(detail::Decoder& in);

  void add_batch(const Keys& keys, const std::uint64_t* weights) override;
  void prefetch_hashes(kernels::Hashes hashes) const noexcept override { table_.prefetch(hashes); }
  std::unique_ptr<Sketch> empty_copy(std::pmr::memory_resource* memory) const override;
  std::size_t add_part(kernels::Hashes hashes, const std::uint64_t* weights, Part part) override;
  void encode(detail::Encoder& out) const override { table_.encode(out); }
  std::vector<Property> properties() const override;
};

}  // namespace sketchline
