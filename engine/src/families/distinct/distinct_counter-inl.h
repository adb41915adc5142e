// The members of `DistinctCounter`. Each counter instantiates them in its own file, so that a
// program links only its own.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/search.h"
#include "core/base/statistics.h"
#include "core/keys/chunks.h"
#include "core/sketch/planning.h"
#include "families/distinct/coupons.h"
#include "families/distinct/registers.h"

namespace sketchline {

using detail::require_sound;
using distinct::Registers;
using kernels::Hashes;

template <class Self>
constexpr std::size_t dense_bytes(unsigned precision) {
  return sizeof(typename Registers<Self>::Register) << precision;
}

/// The most coupons of a sparse sketch. At this number its table is as large as the dense one.
template <class Self>
constexpr std::size_t sparse_limit(unsigned precision) {
  return dense_bytes<Self>(precision) / 16 * 3;
}

std::uint8_t checked_precision(std::integral auto precision) {
  return static_cast<std::uint8_t>(detail::require_within(
      "precision", precision, HyperLogLog::min_precision, HyperLogLog::max_precision));
}

template <class Self>
distinct::Reading read_dense(Backend backend, const detail::Buffer& table, unsigned precision,
                             bool stored) {
  if constexpr (std::same_as<Self, HyperLogLog>) {
    if (stored) return distinct::read_stored(backend, precision, table.data<std::byte>());
  }
  return Registers<Self>::read(backend, table.as<typename Registers<Self>::Register>(), precision);
}

// The truth over the estimate is a mean of skewed terms, far nearer to gamma than to normal.
template <class Counter>
Bounds distinct::bound_dense(Reading reading, unsigned precision, double confidence) {
  if (reading.estimate == 0) return {0, 0, 0, confidence};
  const double shape =
      std::ldexp(1 / Registers<Counter>::variance_factor(), static_cast<int>(precision));
  const double centre = reading.estimate * shape / (shape - 1);
  const double z = detail::normal_quantile((1 - confidence) / 2);
  // With few keys the error is a small whole number of collisions, which the last term covers.
  return {reading.estimate,
          std::clamp(std::floor(centre * detail::gamma_quantile(shape, -z)), reading.certain,
                     reading.estimate),
          std::ceil(centre * detail::gamma_quantile(shape, z) + z * z / 8), confidence};
}

template <class Self>
DistinctCounter<Self>::DistinctCounter(const DistinctCounter& other)
    : DistinctCounter::SketchOf(other),
      table_(other.stored_ ? detail::Buffer(other.dense_ ? dense_bytes<Self>(other.precision_) : 0,
                                            system_memory())
                           : other.table_),
      coupons_(other.stored_ ? 0 : other.coupons_),
      adds_since_floor_(other.adds_since_floor_),
      floor_(other.floor_),
      precision_(other.precision_),
      starts_dense_(other.starts_dense_),
      dense_(other.dense_) {
  if (other.stored_) restore(other.table_.template as<std::byte>());
}

template <class Self>
DistinctCounter<Self>::DistinctCounter(int precision, bool dense, std::uint64_t seed,
                                       const Runtime& runtime)
    : DistinctCounter::SketchOf(seed, runtime.backend),
      table_(dense ? dense_bytes<Self>(checked_precision(precision)) : 0, runtime.memory),
      precision_(checked_precision(precision)),
      starts_dense_(dense),
      dense_(dense) {}

template <class Self>
Plan DistinctCounter<Self>::plan_sketch(Arguments arguments, const PlanOptions& options) {
  const double risk = detail::risk_of_each(options, 1 - options.confidence);
  detail::require_probability("the confidence of each query", 1 - risk);
  const auto error_at = [risk](std::uint64_t precision) {
    const Bounds bounds =
        distinct::bound_dense<Self>({1e15, 0}, static_cast<unsigned>(precision), 1 - risk);
    return std::max(bounds.estimate / bounds.lower - 1, 1 - bounds.estimate / bounds.upper);
  };
  detail::size_for_error(arguments, "precision", options, typename Self::Options().precision,
                         max_precision, [&](double error) {
                           return detail::first_passing(min_precision, max_precision + 1,
                                                        [&](std::uint64_t precision) {
                                                          return error_at(precision) <= error;
                                                        });
                         });
  const unsigned precision = checked_precision(detail::options_of<Self>(arguments).precision);
  return {.arguments = std::move(arguments),
          .shape = {{"precision", std::uint64_t{precision}}},
          .guarantee = {Guarantee::Measure::distinct_count, error_at(precision), risk},
          .bytes = dense_bytes<Self>(precision),
          .cache_lines = 1,
          .textbook_bytes =
              static_cast<double>(Registers<Self>::stored_bytes(std::size_t{1} << precision))};
}

template <class Self>
std::unique_ptr<Sketch> DistinctCounter<Self>::empty_copy(std::pmr::memory_resource* memory) const {
  return std::make_unique<Self>(
      typename Self::Options{precision_, this->seed(), starts_dense_, memory, this->backend()});
}

template <class Self>
Self DistinctCounter<Self>::rebuilt(unsigned precision, bool dense, std::size_t coupons) const {
  Self result(typename Self::Options{static_cast<int>(precision), this->seed(), dense,
                                     table_.memory(), this->backend()});
  DistinctCounter& base = result;
  if (!dense) base.table_ = detail::Buffer(distinct::slots_for(coupons) * 4, table_.memory());
  base.starts_dense_ = starts_dense_;
  base.record(this->key_kinds());
  base.absorb(*this);
  return result;
}

template <class Self>
void DistinctCounter<Self>::make_dense() {
  if (!dense_) static_cast<Self&>(*this) = rebuilt(precision_, true, 0);
}

template <class Self>
void DistinctCounter<Self>::absorb(const DistinctCounter& other) {
  std::array<std::uint64_t, kernels::max_chunk> hashes;
  std::uint64_t* end = hashes.data();
  const auto pass_on_if_over = [&](std::size_t count) {
    if (std::cmp_greater(end - hashes.data(), count))
      add_hashes({hashes.data(), std::exchange(end, hashes.data())});
  };
  if (other.dense_) {
    const auto registers = other.table_.template as<Register>();
    for (std::size_t index = 0; index < registers.size(); ++index) {
      end = Registers<Self>::hashes_of(registers[index], index, other.precision_, end);
      pass_on_if_over(hashes.size() - Registers<Self>::max_hashes);
    }
  } else {
    for (const std::uint32_t coupon : other.table_.template as<std::uint32_t>()) {
      if (coupon != 0) *end++ = distinct::hash_of(coupon);
      pass_on_if_over(hashes.size() - 1);
    }
  }
  pass_on_if_over(0);
}

template <class Self>
void DistinctCounter<Self>::add_batch(const Keys& keys, const std::uint64_t* /*weights*/) {
  this->begin_batch(keys);
  detail::for_each_chunk(keys, this->hasher(), 0,
                         [this](const detail::Chunk& chunk) { add_hashes(chunk.hashes); });
}

template <class Self>
void DistinctCounter<Self>::add_hash(std::uint64_t hash) {
  add_hashes({&hash, 1});
}

template <class Self>
std::size_t DistinctCounter<Self>::add_coupons(Hashes hashes) noexcept {
  const auto slots = table_.as<std::uint32_t>();
  if (slots.empty()) return 0;
  const auto [used, added] =
      this->backend().select(kernels::hll_kernels).add_sparse(slots, free_coupons(), hashes);
  coupons_ += static_cast<std::uint32_t>(added);
  return used;
}

template <class Self>
std::size_t DistinctCounter<Self>::free_coupons() const noexcept {
  return std::min(table_.size() / 16 * 3, sparse_limit<Self>(precision_)) - coupons_;
}

template <class Self>
bool DistinctCounter<Self>::has_room_for(const DistinctCounter& other) noexcept {
  if (other.coupons_ <= free_coupons()) return true;
  if (table_.size() < dense_bytes<Self>(precision_)) return false;
  // A table that cannot grow may hold them already. Given no room, the kernel only looks.
  std::size_t absent = 0;
  for (const std::uint32_t coupon : other.table_.template as<std::uint32_t>()) {
    if (coupon == 0) continue;
    const std::uint64_t hash = distinct::hash_of(coupon);
    const auto [held, added] = this->backend()
                                   .select(kernels::hll_kernels)
                                   .add_sparse(table_.as<std::uint32_t>(), 0, {&hash, 1});
    absent += 1 - held;
  }
  return absent <= free_coupons();
}

template <class Self>
void DistinctCounter<Self>::add_hashes(Hashes hashes) {
  while (!dense_) {
    hashes = hashes.subspan(add_coupons(hashes));
    if (hashes.empty()) return;
    // Room for a few more spares a small batch several rounds of growth.
    const std::size_t limit = sparse_limit<Self>(precision_);
    const std::size_t wanted = std::min(coupons_ + std::min<std::size_t>(hashes.size(), 24), limit);
    static_cast<Self&>(*this) = rebuilt(precision_, coupons_ == limit, wanted);
  }
  const auto registers = table_.as<Register>();
  Registers<Self>::add(this->backend(), registers.data(), precision_, floor_, hashes);

  // The floor only rises, so a stale one is safe. Scanning this seldom costs under 1% of the adds.
  adds_since_floor_ += static_cast<std::uint32_t>(hashes.size());
  if (adds_since_floor_ < 4 * table_.size() + 1024) return;
  adds_since_floor_ = 0;
  floor_ = static_cast<std::uint8_t>(Registers<Self>::floor(this->backend(), registers));
}

template <class Self>
void DistinctCounter<Self>::merge_state(const Sketch& same_kind) {
  const auto& other = static_cast<const DistinctCounter&>(same_kind);
  if (&other == this) return;
  if (other.stored_) return merge_state(Self(static_cast<const Self&>(other)));
  if (dense_ && other.dense_ && precision_ == other.precision_) {
    return Registers<Self>::merge(this->backend(), table_.as<Register>(),
                                  other.table_.template data<Register>());
  }
  const std::uint8_t precision = std::min(precision_, other.precision_);
  if (dense_ && precision == precision_) return absorb(other);

  if (!dense_ && !other.dense_ && precision == precision_ && has_room_for(other))
    return absorb(other);

  // These merges allocate, so they work on a new sketch, and a failure changes nothing.
  const std::size_t limit = sparse_limit<Self>(precision);
  const bool dense = dense_ || other.dense_ || std::max(coupons_, other.coupons_) > limit;
  // Room for both up front: coupons arrive in bucket order, and would pile up in a smaller table.
  Self merged = rebuilt(precision, dense, std::min<std::size_t>(coupons_ + other.coupons_, limit));
  DistinctCounter& base = merged;
  if (dense) {
    base.merge_state(other);
  } else {
    base.absorb(other);
  }
  static_cast<Self&>(*this) = std::move(merged);
}

template <class Self>
void DistinctCounter<Self>::clear_state() noexcept {
  if (starts_dense_) {
    table_.zero();
  } else {
    table_ = detail::Buffer(0, table_.memory());
  }
  dense_ = starts_dense_;
  coupons_ = adds_since_floor_ = floor_ = 0;
}

template <class Self>
double DistinctCounter<Self>::estimate() const noexcept {
  if (!dense_) return distinct::estimate_sparse(coupons_);
  return read_dense<Self>(this->backend(), table_, precision_, stored_).estimate;
}

template <class Self>
Bounds DistinctCounter<Self>::bounds(double confidence) const {
  detail::require_probability("confidence", confidence);
  if (!dense_) return distinct::bound_sparse(coupons_, confidence);
  return distinct::bound_dense<Self>(read_dense<Self>(this->backend(), table_, precision_, stored_),
                                     precision_, confidence);
}

template <class Self>
Bounds DistinctCounter<Self>::estimate_intersection(const Sketch& other, double confidence) const {
  detail::require_probability("confidence", confidence);
  Self merged = static_cast<const Self&>(*this);
  detail::merge(merged, other);
  // Each of the three intervals takes a third of the risk, so no independence is assumed.
  const double each = 1 - (1 - confidence) / 3;
  const Bounds a = bounds(each);
  const Bounds b = this->as_self(other).bounds(each);
  const Bounds either = merged.bounds(each);
  const double upper =
      std::clamp(a.upper + b.upper - either.lower, 0.0, std::min(a.upper, b.upper));
  const double lower = std::clamp(a.lower + b.lower - either.upper, 0.0, upper);
  const double overlap =
      std::min({a.estimate + b.estimate - either.estimate, a.estimate, b.estimate});
  return {std::clamp(overlap, lower, upper), lower, upper, confidence};
}

template <class Self>
std::vector<Property> DistinctCounter<Self>::properties() const {
  return {
      {"precision", std::uint64_t{precision_}},
      {"dense", dense_},
      {"standard_error", std::sqrt(std::ldexp(Registers<Self>::variance_factor(), -precision_))}};
}

template <class Self>
Health DistinctCounter<Self>::health(double confidence) const {
  const Bounds now = bounds(confidence);
  return {.error_bound = std::ceil(std::max(now.upper - now.estimate, now.estimate - now.lower))};
}

template <class Self>
void DistinctCounter<Self>::encode(detail::Encoder& out) const {
  out.put(precision_);
  out.put(dense_);
  if (stored_) return out.borrow_state(table_.as<std::byte>());
  if (dense_) {
    const auto registers = table_.as<Register>();
    return Registers<Self>::store(
        registers, out.state().extend(Registers<Self>::stored_bytes(registers.size())).data());
  }
  // Slots depend on the order of the adds; sorted coupons do not.
  const auto slots = table_.as<std::uint32_t>();
  std::vector<std::uint32_t> coupons(coupons_);
  std::sort(coupons.begin(), std::remove_copy(slots.begin(), slots.end(), coupons.begin(), 0U));
  out.state().put_bytes(std::as_bytes(std::span(coupons)));
}

template <class Self>
std::unique_ptr<Sketch> DistinctCounter<Self>::decode(detail::Decoder& in) {
  const auto precision = in.get<std::uint8_t>();
  const bool dense = in.get_flag();
  const auto state = in.state();
  require_sound(precision >= min_precision && precision <= max_precision,
                "its precision is impossible");
  require_sound(dense ? state.size() == Registers<Self>::stored_bytes(std::size_t{1} << precision)
                      : state.size() % 4 == 0 && state.size() <= 4 * sparse_limit<Self>(precision),
                "its sizes do not agree");

  auto sketch = std::make_unique<Self>(typename Self::Options{
      precision, in.seed(), dense && !in.borrows(), in.runtime().memory, in.runtime().backend});
  DistinctCounter& base = *sketch;
  if (!in.borrows()) {
    base.restore(state);
    return sketch;
  }
  base.table_ = in.keep(state);
  base.coupons_ = dense ? 0 : static_cast<std::uint32_t>(state.size() / 4);
  base.starts_dense_ = base.dense_ = dense;
  base.stored_ = true;
  return sketch;
}

template <class Self>
void DistinctCounter<Self>::restore(std::span<const std::byte> state) {
  if (dense_) {
    return require_sound(Registers<Self>::restore(state.data(), table_.as<Register>(), precision_),
                         "a register is impossible");
  }
  table_ = detail::Buffer(distinct::slots_for(state.size() / 4) * 4, table_.memory());
  std::uint32_t previous = 0;
  for (detail::ByteReader coupons(state); !coupons.at_end();) {
    const auto coupon = coupons.get<std::uint32_t>();
    require_sound(coupon > previous && distinct::is_coupon(coupon),
                  "a coupon is impossible or out of order");
    add_hash(distinct::hash_of(previous = coupon));
  }
}

}  // namespace sketchline
