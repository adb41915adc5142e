#include "sketchline/bloom_filter.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "bloom/model.h"
#include "bloom/sizing.h"
#include "bloom/table.h"
#include "core/fail.h"
#include "keys/chunks.h"
#include "registry/arguments.h"

namespace sketchline {

using detail::fail;
using kernels::Hashes;

BloomFilter::BloomFilter(const Options& options)
    : BloomFilter(bloom::plan(options), options.seed, {options.memory, options.backend}) {}

std::size_t BloomFilter::bytes_for(const Options& options) {
  return bloom::plan(options).shape.lines() * 64;
}

BloomFilter::BloomFilter(const Plan& plan, std::uint64_t seed, const Runtime& runtime)
    : BloomFilter(plan, seed, runtime.backend, {plan.shape.lines() * 64, runtime.memory}) {}

BloomFilter::BloomFilter(const Plan& plan, std::uint64_t seed, Backend backend,
                         detail::Buffer table)
    : FilterOf(seed, backend),
      table_(std::move(table)),
      shape_(plan.shape),
      ops_(&backend->bloom.select(shape_)),
      capacity_(plan.capacity),
      fpr_(plan.fpr) {}

std::unique_ptr<Sketch> BloomFilter::empty_copy(std::pmr::memory_resource* memory) const {
  return std::make_unique<BloomFilter>(
      BloomFilter({shape_, capacity_, fpr_}, seed(), {memory, backend()}));
}

void BloomFilter::add_batch(const Keys& keys, const std::uint64_t* /*weights*/) {
  admit(keys);
  detail::for_each_chunk(keys, hasher(), size_bytes(), [this](const detail::Chunk& chunk) {
    ops_->add(shape_, words(), chunk.hashes);
  });
}

bool BloomFilter::add_if_new(const KeyRef& key) noexcept {
  record(key.kind());
  const std::uint64_t hash = hash_of(key);
  const bool is_new = !ops_->contains_one(shape_, words(), hash);
  ops_->add_one(shape_, words(), hash);
  return is_new;
}

void BloomFilter::add_if_new(const Keys& keys, std::span<std::uint8_t> is_new) {
  detail::require_place_per_key("answers", is_new.size(), keys.size());
  admit(keys);
  detail::change_each(
      keys, hasher(), size_bytes(), is_new,
      [this](Hashes hashes, std::uint8_t* out) { ops_->add_if_new(shape_, words(), hashes, out); });
}

void BloomFilter::find(Hashes hashes, std::uint8_t* found) const {
  ops_->contains(shape_, words(), hashes, found);
}

detail::Sharing BloomFilter::sharing() const noexcept {
  return {.copy_bytes = size_bytes(), .has_parts = true, .parts_are_exact = true};
}

std::size_t BloomFilter::add_part(Hashes hashes, const std::uint64_t* /*weights*/,
                                  detail::Part part) {
  ops_->add_within(shape_, words(), hashes, part.of(shape_.lines()));
  return hashes.size();
}

void BloomFilter::join_plans(const BloomFilter& other) {
  if (shape_ != other.shape_) {
    const auto describe = [](const BloomFilter& filter) {
      std::string text = detail::name_of(filter.layout()) + ", " + std::to_string(filter.bits()) +
                         " bits, " + std::to_string(filter.probes()) + " probes";
      if (filter.capacity_ == 0) return text;
      return text + ", capacity " + std::to_string(filter.capacity_) + " at fpr " +
             detail::text_of(filter.fpr_);
    };
    fail(ErrorCode::shape_mismatch, "cannot combine filters of different shapes: (",
         describe(*this), ") and (", describe(other), ")");
  }
  // Both plans are true of this shape. Keeping the greater makes the order of merges irrelevant.
  if (std::tie(other.capacity_, other.fpr_) > std::tie(capacity_, fpr_)) {
    capacity_ = other.capacity_;
    fpr_ = other.fpr_;
  }
}

void BloomFilter::merge_state(const Sketch& same_kind) {
  const auto& other = static_cast<const BloomFilter&>(same_kind);
  join_plans(other);
  const kernels::BloomKernels& kernels = backend()->bloom;
  (shape_.counting() ? kernels.unite_counters : kernels.unite)(table_.as<std::uint64_t>(),
                                                               other.words());
  intersected_ = intersected_ || other.intersected_;
}

void BloomFilter::intersect(const BloomFilter& other) {
  require_compatible(other);
  join_plans(other);
  backend()->bloom.intersect(table_.as<std::uint64_t>(), other.words());
  record(other.key_kinds());
  intersected_ = true;
}

void BloomFilter::clear_state() noexcept {
  table_.zero();
  intersected_ = false;
}

void BloomFilter::fold(std::optional<double> fpr) {
  if (!fpr && capacity_ == 0) {
    fail(ErrorCode::invalid_argument, "this filter was not sized for a rate, so fold needs an fpr");
  }
  const double target = fpr.value_or(fpr_);
  detail::require_probability("fpr", target);
  const auto keys = static_cast<std::uint64_t>(std::max(std::round(estimate()), 1.0));
  for (const kernels::BloomShape& shape : bloom::folds_of(shape_)) {
    // The model picks the size, and the folded bits themselves confirm it.
    if (!bloom::holds(shape, keys, target)) continue;
    detail::Buffer folded = bloom::fold(shape_, table_, shape);
    if (bloom::measure(shape, folded, backend()).fpr > target) continue;
    table_ = std::move(folded);
    shape_ = shape;
    capacity_ = bloom::capacity_of(shape, target);
    fpr_ = target;
    return;
  }
}

double BloomFilter::estimate() const noexcept {
  return bloom::estimate_keys(shape_, bloom::measure(shape_, table_, backend()).set_bits);
}

Bounds BloomFilter::bounds(double confidence) const {
  detail::require_probability("confidence", confidence);
  Bounds bounds =
      bloom::bound_keys(shape_, bloom::measure(shape_, table_, backend()).set_bits, confidence);
  // Different keys of the two filters can leave the same bit set, so no bit proves a shared key.
  if (intersected_) bounds.lower = 0;
  return bounds;
}

double BloomFilter::current_fpr() const noexcept {
  return bloom::measure(shape_, table_, backend()).fpr;
}

std::optional<std::uint64_t> BloomFilter::capacity() const noexcept {
  return capacity_ != 0 ? std::optional(capacity_) : std::nullopt;
}

std::optional<double> BloomFilter::fpr() const noexcept {
  return capacity_ != 0 ? std::optional(fpr_) : std::nullopt;
}

}  // namespace sketchline
