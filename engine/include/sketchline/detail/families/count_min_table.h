#pragma once

#include <cstdint>

#include "sketchline/detail/core/base/buffer.h"
#include "sketchline/kernels/count_min.h"
#include "sketchline/sketch.h"

namespace sketchline::detail {

struct CountMinForm {
  kernels::CountMinShape shape;
  bool plain_update;
  bool wide;
};

/// The counters of a Count-Min sketch with their total, and the calls on them. It sees only hashes,
/// up to `kernels::max_chunk` at a time. Null `weights` means 1 each. It widens when it must.
class CountMinTable {
 public:
  /// `counters` hold that `total`.
  CountMinTable(const CountMinForm& form, Backend backend, Buffer counters,
                std::uint64_t total = 0);
  CountMinTable(const CountMinForm& form, const Runtime& runtime);

  /// Returns false, and changes nothing, unless the add is a simple one.
  [[gnu::always_inline]] bool try_add(std::uint64_t hash, std::uint64_t weight) noexcept {
    const std::uint64_t total = total_ + weight;
    if (total < total_ || total > simple_total_ ||
        !update_->add_one(shape(), counters(), hash, weight)) [[unlikely]] {
      return false;
    }
    total_ = total;
    return true;
  }
  /// Makes `try_add` refuse every weight, for an owner that must see each key.
  void refuse_simple_adds() noexcept { simple_total_ = simple_limit_ = 0; }

  /// Throws, and changes nothing, if the total would pass 2^64 - 1.
  void add(std::uint64_t hash, std::uint64_t weight);
  /// Comes before a batch of this weight, and throws likewise.
  void expect(std::uint64_t weight);
  void add(kernels::Hashes hashes, const std::uint64_t* weights);
  /// Stops where it would have to widen, and returns how many it added. It writes the estimate of
  /// each just after its update.
  std::size_t add_and_estimate(kernels::Hashes hashes, const std::uint64_t* weights,
                               std::uint64_t* counts) noexcept;
  /// The same for a plain update of one part. It leaves the total to `record_weight`.
  std::size_t add(kernels::Hashes hashes, const std::uint64_t* weights, Part part) noexcept {
    return ops_->add_within(shape(), counters(), hashes, weights, part.of(shape().counters()));
  }
  void record_weight(std::uint64_t weight) noexcept { total_ += weight; }

  std::uint64_t estimate(std::uint64_t hash) const noexcept {
    return ops_->estimate_one(shape(), counters(), hash);
  }
  void estimate(kernels::Hashes hashes, std::uint64_t* counts) const noexcept {
    ops_->estimate(shape(), counters(), hashes, counts);
  }
  void prefetch(kernels::Hashes hashes) const noexcept {
    ops_->prefetch(shape(), counters(), hashes);
  }

  /// For a wide table, these two are safe beside each other on any threads. The update is plain,
  /// and leaves the total.
  void add_shared(kernels::Hashes hashes, const std::uint64_t* weights) noexcept {
    ops_->add_shared(shape(), counters(), hashes, weights);
  }
  void estimate_shared(kernels::Hashes hashes, std::uint64_t* counts) const noexcept {
    ops_->estimate_shared(shape(), counters(), hashes, counts);
  }

  void widen();
  /// Needs the same shape, and room for both totals.
  void merge(const CountMinTable& other);
  void clear() noexcept;

  /// The form that it started in.
  const CountMinForm& form() const noexcept { return form_; }
  const kernels::CountMinShape& shape() const noexcept { return form_.shape; }
  bool wide() const noexcept { return wide_; }
  std::uint64_t total() const noexcept { return total_; }
  std::size_t size_bytes() const noexcept { return counters_.size(); }
  void* counters() noexcept { return counters_.data<void>(); }
  const void* counters() const noexcept { return counters_.data<void>(); }

 private:
  /// Picks the quickest update that is safe up to this total.
  void choose_kernels(std::uint64_t total) noexcept;

  Buffer counters_;
  CountMinForm form_;
  const kernels::CountMinOps::Update* update_ = nullptr;
  std::uint64_t total_;
  /// Up to this total, a single key can go straight to `update_`. It never passes the limit.
  std::uint64_t simple_total_ = 0;
  std::uint64_t simple_limit_ = ~std::uint64_t{0};
  const kernels::CountMinOps* ops_ = nullptr;
  const kernels::CountMinKernels* family_;
  bool wide_;
};

}  // namespace sketchline::detail
