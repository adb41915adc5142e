// A Bloom filter that can remove keys.
#pragma once

#include <cstdint>
#include <span>

#include "sketchline/detail/families/bloom_table.h"

namespace sketchline {

/// A blocked Bloom filter with a counter of 4 bits in place of each bit. A counter that reaches 15
/// stays there, so an overflow can keep a removed key present, but never loses a key.
///
/// **Remove only keys that were added:** removing another that happens to look present takes counts
/// from other keys. Adds never allocate. `merge` needs the same shape.
class CountingBloom final : public SketchOf<CountingBloom, Adding, Removing, Membership,
                                            Cardinality, Partitioned, FixedCapacity, Prefetching> {
 public:
  struct Options {
    /// The number of different keys at one time up to which the rate holds.
    std::uint64_t capacity = 0;
    double fpr = 0.01;
    std::uint64_t seed = default_seed;
    std::pmr::memory_resource* memory = system_memory();
    Backend backend = {};
  };

  explicit CountingBloom(const Options& options);
  CountingBloom(const CountingBloom&) = default;
  CountingBloom(CountingBloom&&) noexcept = default;
  CountingBloom& operator=(const CountingBloom& other) { return *this = CountingBloom(other); }
  CountingBloom& operator=(CountingBloom&&) noexcept = default;
  ~CountingBloom() override = default;

  void add(const KeyRef& key) noexcept {
    record(key.kind());
    table_.add(hash_of(key));
  }
  void add(const Keys& keys) { add_batch(keys, nullptr); }

  /// Returns false, and changes nothing, if the key certainly is not there.
  bool remove(const KeyRef& key) noexcept { return table_.remove(hash_of(key)); }
  void remove(const Keys& keys, std::span<std::uint8_t> removed) override;

  bool contains(const KeyRef& key) const noexcept { return table_.contains(hash_of(key)); }
  void contains(const Keys& keys, std::span<std::uint8_t> found) const override {
    table_.contains(keys, hasher(), found);
  }

  /// The estimated number of different keys, and the rate that the present counters give.
  double estimate() const noexcept { return table_.estimate(); }
  Bounds bounds(double confidence = default_confidence) const override {
    return table_.bounds(confidence);
  }
  double current_fpr() const noexcept { return table_.current_fpr(); }

  std::uint64_t capacity() const noexcept { return table_.size().capacity; }
  double fpr() const noexcept { return table_.size().fpr; }
  std::size_t size_bytes() const noexcept override { return table_.bytes().size(); }

  static const Kind description;

 private:
  CountingBloom(detail::BloomTable table, std::uint64_t seed, Backend backend) noexcept
      : SketchOf(seed, backend), table_(std::move(table)) {}
  static std::unique_ptr<Sketch> decode(detail::Decoder& in);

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
  std::vector<Property> properties() const override { return table_.properties(); }
  Health health(double /*confidence*/) const override { return table_.health(); }

  detail::BloomTable table_;
};

}  // namespace sketchline
