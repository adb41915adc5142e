// A Bloom filter that can remove keys.
#pragma once

#include <cstdint>
#include <span>

#include "sketchline/detail/families/bloom_based.h"

namespace sketchline {

/// A blocked Bloom filter with a counter of 4 bits in place of each bit. A counter that reaches 15
/// stays there, so an overflow can keep a removed key present, but never loses a key.
///
/// **Remove only keys that were added:** removing another that happens to look present takes counts
/// from other keys. Adds never allocate. `merge` needs the same shape.
class CountingBloom final
    : public detail::BloomBased<CountingBloom, Adding, Removing, Partitioned, Prefetching> {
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

  std::uint64_t capacity() const noexcept { return table_.size().capacity; }
  double fpr() const noexcept { return table_.size().fpr; }

  static const Kind description;

 private:
  CountingBloom(detail::BloomTable table, std::uint64_t seed, Backend backend) noexcept
      : BloomBased(std::move(table), seed, backend) {}
  static std::unique_ptr<Sketch> decode(detail::Decoder& in);

  void add_batch(const Keys& keys, const std::uint64_t* weights) override;
  void prefetch_hashes(kernels::Hashes hashes) const noexcept override { table_.prefetch(hashes); }
  std::unique_ptr<Sketch> empty_copy(std::pmr::memory_resource* memory) const override;
  std::size_t add_part(kernels::Hashes hashes, const std::uint64_t* weights, Part part) override;
  void encode(detail::Encoder& out) const override { table_.encode(out); }
  std::vector<Property> properties() const override { return table_.properties(); }
};

}  // namespace sketchline
