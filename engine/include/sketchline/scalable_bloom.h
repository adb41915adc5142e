// A Bloom filter for an unknown number of keys.
#pragma once

#include <cstdint>
#include <span>

#include "sketchline/bloom_filter.h"
#include "sketchline/detail/core/base/vector.h"

namespace sketchline {

/// A chain of Bloom filters whose rates sum to less than `fpr`. Only a new
/// key can make it grow. Past 100,000 keys and its first capacity, and at a rate of 5% or less, it
/// takes at most three times the memory of a filter that was sized in advance.
///
/// Only collisions of 64-bit hashes stop it, at some 4e18 x `fpr` keys, with `ErrorCode::full`.
/// A lookup asks every filter in the chain. It cannot merge, because two chains' rates would add
/// up.
class ScalableBloom final : public SketchOf<ScalableBloom, Deduplicating, Membership> {
 public:
  struct Options {
    /// The keys that the first filter takes. A good guess keeps the chain short.
    std::uint64_t capacity = 4096;
    double fpr = 0.01;
    std::uint64_t seed = default_seed;
    std::pmr::memory_resource* memory = system_memory();
    Backend backend = {};
  };

  ScalableBloom();
  explicit ScalableBloom(const Options& options);
  ScalableBloom(const ScalableBloom&) = default;
  ScalableBloom(ScalableBloom&&) noexcept = default;
  ScalableBloom& operator=(const ScalableBloom& other) { return *this = ScalableBloom(other); }
  ScalableBloom& operator=(ScalableBloom&&) noexcept = default;

  /// If there is no memory to grow, these throw, and the keys before that point stay.
  void add(const KeyRef& key) { add_if_new(key); }
  void add(const Keys& keys) { add_batch(keys, nullptr); }

  /// As for `BloomFilter`.
  bool add_if_new(const KeyRef& key);
  void add_if_new(const Keys& keys, std::span<std::uint8_t> is_new) override;
  bool contains(const KeyRef& key) const noexcept { return contains_hash(hash_of(key)); }
  void contains(const Keys& keys, std::span<std::uint8_t> found) const override;

  /// The keys that were new. It misses those that were false positives.
  std::uint64_t size() const noexcept { return size_; }
  /// An upper bound on the present rate, read from the bits.
  double current_fpr() const noexcept;
  double fpr() const noexcept { return fpr_; }
  std::size_t size_bytes() const noexcept override;

  static const Kind description;

 private:
  static std::unique_ptr<Sketch> decode(detail::Decoder& in);

  void add_batch(const Keys& keys, const std::uint64_t* weights) override;
  void add_key(const KeyRef& key, std::uint64_t /*weight*/) override { add(key); }
  using Membership::query;
  std::uint64_t query(const KeyRef& key) const override { return contains(key) ? 1 : 0; }
  void clear_state() noexcept override;
  void encode(detail::Encoder& out) const override;
  std::vector<Property> properties() const override;
  Health health(double confidence) const override;

  bool contains_hash(std::uint64_t hash) const noexcept;
  /// Marks the hashes that a filter from `first_stage` on has, and leaves the other marks.
  void mark_found(kernels::Hashes hashes, std::uint8_t* found, std::size_t first_stage = 0) const;
  void add_hashes(kernels::Hashes hashes, std::uint8_t* is_new);
  void grow();

  detail::Vector<BloomFilter> stages_;
  std::uint64_t first_capacity_;
  double fpr_;
  std::uint64_t size_ = 0;
  /// The keys that the last filter can still take.
  std::uint64_t room_ = 0;
};

}  // namespace sketchline
