#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "sketchline/detail/core/base/buffer.h"
#include "sketchline/kernels/bloom.h"
#include "sketchline/sketch.h"

namespace sketchline::detail {

/// A shape, and what it was sized for, or zeros.
struct BloomSize {
  kernels::BloomShape shape;
  std::uint64_t capacity = 0;
  double fpr = 0;
};

/// The cells of a Bloom filter, which are bits or counters, and the calls on them. It sees only
/// hashes, up to `kernels::max_chunk` at a time.
class BloomTable {
 public:
  /// `family` suits the shape's cells. The table starts with `contents`, and then zeros.
  BloomTable(const BloomSize& size, const kernels::BloomKernels& family,
             std::pmr::memory_resource* memory, std::span<const std::byte> contents = {})
      : BloomTable(size, family, Buffer(size.shape.lines() * 64, memory, contents)) {}
  BloomTable empty_copy(std::pmr::memory_resource* memory) const {
    return {size_, *family_, memory};
  }

  void add(std::uint64_t hash) noexcept { ops_->add_one(shape(), words(), hash); }
  void add(kernels::Hashes hashes) noexcept { ops_->add(shape(), words(), hashes); }
  void add(kernels::Hashes hashes, Part part) noexcept {
    ops_->add_within(shape(), words(), hashes, part.of(shape().lines()));
  }
  void add_if_new(kernels::Hashes hashes, std::uint8_t* is_new) noexcept {
    ops_->add_if_new(shape(), words(), hashes, is_new);
  }
  bool remove(std::uint64_t hash) noexcept { return ops_->remove_one(shape(), words(), hash); }
  bool contains(std::uint64_t hash) const noexcept {
    return ops_->contains_one(shape(), words(), hash);
  }
  void contains(kernels::Hashes hashes, std::uint8_t* found) const noexcept {
    ops_->contains(shape(), words(), hashes, found);
  }
  void prefetch(kernels::Hashes hashes) const noexcept { ops_->prefetch(shape(), words(), hashes); }

  /// The same for whole batches of keys.
  void add(const Keys& keys, const Hasher& hasher);
  void contains(const Keys& keys, const Hasher& hasher, std::span<std::uint8_t> found) const;

  /// The two that follow need the same shape.
  MergeCheck compare_shape(const BloomTable& other) const;
  void merge(const BloomTable& other) noexcept;
  void intersect(const BloomTable& other) noexcept;
  void fold(double fpr);
  void clear() noexcept;

  /// These read every cell.
  double estimate() const noexcept;
  Bounds bounds(double confidence) const;
  double current_fpr() const noexcept;
  Health health() const;

  const BloomSize& size() const noexcept { return size_; }
  const kernels::BloomShape& shape() const noexcept { return size_.shape; }
  std::optional<std::uint64_t> capacity() const noexcept {
    return size_.capacity != 0 ? std::optional(size_.capacity) : std::nullopt;
  }
  std::uint64_t* words() noexcept { return cells_.data<std::uint64_t>(); }
  const std::uint64_t* words() const noexcept { return cells_.data<std::uint64_t>(); }
  std::span<const std::byte> bytes() const noexcept { return cells_.as<std::byte>(); }
  /// Whether it was intersected, so that a set cell proves no key.
  bool intersected = false;

  std::vector<Property> properties(std::optional<Property> first = {}) const;
  void encode(Encoder& out) const;
  static BloomTable decode(Decoder& in, const kernels::BloomKernels& family, bool counting);

 private:
  BloomTable(const BloomSize& size, const kernels::BloomKernels& family, Buffer cells)
      : cells_(std::move(cells)), size_(size), ops_(&family.select(size.shape)), family_(&family) {}

  struct Fill {
    std::uint64_t used_cells;
    /// The chance that the cells pass a key that was not added.
    double fpr;
  };
  Fill measure() const noexcept;
  BloomTable folded_to(const BloomSize& size) const;
  void take_larger_size(const BloomTable& other) noexcept;

  Buffer cells_;
  BloomSize size_;
  const kernels::BloomOps* ops_;
  const kernels::BloomKernels* family_;
};

}  // namespace sketchline::detail
