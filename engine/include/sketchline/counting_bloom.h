// A Bloom filter that can remove keys.
#pragma once

#include <cstdint>
#include <span>

#include "sketchline/bloom_filter.h"

namespace sketchline {

/// A blocked Bloom filter with a counter of 4 bits in place of each bit. A counter that reaches 15
/// stays there, so an overflow can keep a removed key present, but never loses a key.
///
/// **Remove only keys that were added:** removing another that happens to look present takes counts
/// from other keys. Adds never allocate. `merge` needs the same shape.
class CountingBloom final : public FilterOf<CountingBloom> {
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
    cells_.add(key);
  }
  void add(const Keys& keys) { add_batch(keys, nullptr); }

  /// Returns false, and changes nothing, if the key certainly is not there.
  bool remove(const KeyRef& key) noexcept { return remove_hash(hash_of(key)); }
  /// Removes in order, and writes what each removal returned. Null keys give 0.
  void remove(const Keys& keys, std::span<std::uint8_t> removed);

  bool contains(const KeyRef& key) const noexcept { return cells_.contains(key); }
  using FilterOf::contains;

  /// The estimated number of different keys, and the rate that the present counters give.
  double estimate() const noexcept { return cells_.estimate(); }
  Bounds bounds(double confidence = default_confidence) const { return cells_.bounds(confidence); }
  double current_fpr() const noexcept { return cells_.current_fpr(); }

  std::uint64_t capacity() const noexcept { return cells_.capacity_; }
  double fpr() const noexcept { return cells_.fpr_; }
  std::size_t size_bytes() const noexcept override { return cells_.size_bytes(); }

  static const Kind description;

 private:
  explicit CountingBloom(BloomFilter cells)
      : FilterOf(cells.seed(), cells.backend()), cells_(std::move(cells)) {}
  static std::unique_ptr<Sketch> decode(detail::Decoder& in);

  std::unique_ptr<Sketch> empty_copy(std::pmr::memory_resource* memory) const override;
  void add_batch(const Keys& keys, const std::uint64_t* weights) override;
  void merge_state(const Sketch& same_kind) override;
  void clear_state() noexcept override;
  void encode(detail::Encoder& out) const override;
  std::vector<Property> properties() const override;
  Health examine(double confidence) const override { return cells_.examine(confidence); }
  detail::Sharing sharing() const noexcept override;
  void find(kernels::Hashes hashes, std::uint8_t* found) const override {
    cells_.find(hashes, found);
  }
  void fetch(kernels::Hashes hashes) const noexcept override { cells_.fetch(hashes); }
  Bounds distinct(double confidence) const override { return bounds(confidence); }
  std::optional<std::uint64_t> sized_for() const noexcept override { return capacity(); }
  std::size_t add_part(kernels::Hashes hashes, const std::uint64_t* weights,
                       detail::Part part) override {
    return cells_.add_part(hashes, weights, part);
  }

  bool remove_hash(std::uint64_t hash) noexcept;

  /// Its shape has counters for cells. Everything but removal is the same.
  BloomFilter cells_;
};

}  // namespace sketchline
