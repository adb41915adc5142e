// Was this key seen, and not removed since?
#pragma once

#include <cstdint>
#include <span>

#include "sketchline/detail/core/base/buffer.h"
#include "sketchline/kernels/cuckoo.h"
#include "sketchline/sketch.h"

namespace sketchline {

/// A multiset of fingerprints. It may say "present" for a key that it does not hold, but never
/// "absent" for one that it does. Adds never allocate, and the same calls give the same bytes.
///
/// Every add stores a copy, and a key has room for at most 8. **Remove only keys that were added:**
/// removing another may take out a different key with the same fingerprint.
/// `merge` needs the same shape, and room for the keys of both.
class CuckooFilter final
    : public SketchOf<CuckooFilter, Multiset, Removing, Membership, Merging, FixedCapacity> {
 public:
  struct Options {
    /// The number of different keys that fit. A few per cent more usually do.
    std::uint64_t capacity = 0;
    /// The false-positive rate, which holds even when every slot is taken.
    double fpr = 0.01;
    std::uint64_t seed = default_seed;
    std::pmr::memory_resource* memory = system_memory();
    Backend backend = {};
  };

  explicit CuckooFilter(const Options& options);
  CuckooFilter(const CuckooFilter&) = default;
  CuckooFilter(CuckooFilter&&) noexcept = default;
  CuckooFilter& operator=(const CuckooFilter& other) { return *this = CuckooFilter(other); }
  CuckooFilter& operator=(CuckooFilter&&) noexcept = default;

  /// Returns false, and changes nothing, if there is no room for the key.
  [[nodiscard]] bool add(const KeyRef& key) noexcept;
  /// Adds in order, and writes 1 to `added[i]` if `keys[i]` had room. Null keys give 0.
  void add(const Keys& keys, std::span<std::uint8_t> added) override;
  /// Throws `ErrorCode::full` at the first key without room. Those before it stay.
  void add(const Keys& keys) { add_batch(keys, nullptr); }

  /// Takes out one copy. Returns false if the key certainly is not there.
  bool remove(const KeyRef& key) noexcept { return remove_hash(hash_of(key)); }
  void remove(const Keys& keys, std::span<std::uint8_t> removed) override;

  bool contains(const KeyRef& key) const noexcept { return count(key) != 0; }
  void contains(const Keys& keys, std::span<std::uint8_t> found) const override;

  /// The copies of `key`. It may be too high, but never too low.
  unsigned count(const KeyRef& key) const noexcept override;

  /// The copies of all keys, and their share of the slots.
  std::uint64_t size() const noexcept { return size_; }
  double load_factor() const noexcept {
    return static_cast<double>(size_) / static_cast<double>(shape_.slots());
  }

  std::uint64_t capacity() const noexcept { return capacity_; }
  double fpr() const noexcept { return fpr_; }
  std::size_t size_bytes() const noexcept override { return table_.size(); }

  static const Kind description;

 private:
  CuckooFilter(const kernels::CuckooShape& shape, const Options& options,
               std::span<const std::byte> state);
  static std::unique_ptr<Sketch> decode(detail::Decoder& in);

  void add_batch(const Keys& keys, const std::uint64_t* weights) override;
  void add_key(const KeyRef& key, std::uint64_t weight) override;
  using Membership::query;
  std::uint64_t query(const KeyRef& key) const override { return contains(key) ? 1 : 0; }
  MergeCheck compare_shape(const Sketch& same_kind) const override;
  void merge_state(const Sketch& same_kind) override;
  void clear_state() noexcept override;
  void encode(detail::Encoder& out) const override;
  std::vector<Property> properties() const override;
  Health health(double confidence) const override;
  std::optional<std::uint64_t> sized_for() const noexcept override { return capacity_; }

  [[noreturn]] void refuse_row(std::size_t row) const;
  bool add_hash(std::uint64_t hash) noexcept;
  bool remove_hash(std::uint64_t hash) noexcept;

  kernels::CuckooShape shape_;
  detail::Buffer table_;
  std::uint64_t size_ = 0;
  std::uint64_t capacity_;
  double fpr_;
};

}  // namespace sketchline
