#include "sketchline/detail/families/count_min_table.h"

#include <algorithm>

#include "core/keys/weights.h"
#include "families/frequency/count_min_sizing.h"

namespace sketchline::detail {

using kernels::Hashes;

CountMinTable::CountMinTable(const CountMinForm& form, Backend backend, Buffer counters,
                             std::uint64_t total)
    : counters_(std::move(counters)),
      form_(form),
      total_(total),
      family_(&backend.select(kernels::count_min_kernels)),
      wide_(form.wide) {
  choose_kernels(total);
}

CountMinTable::CountMinTable(const CountMinForm& form, const Runtime& runtime)
    : CountMinTable(form, runtime.backend,
                    {count_min::table_bytes(form.shape, form.wide), runtime.memory}) {}

void CountMinTable::choose_kernels(std::uint64_t total) noexcept {
  const bool fits = total <= UINT32_MAX;
  ops_ = &family_->select(shape(), wide_);
  update_ = form_.plain_update ? &ops_->plain
            : fits             ? &ops_->conservative_unchecked
                               : &ops_->conservative;
  simple_total_ = std::min<std::uint64_t>(fits ? UINT32_MAX : UINT64_MAX, simple_limit_);
}

void CountMinTable::expect(std::uint64_t weight) {
  require_room(total_, weight);
  if (total_ + weight > UINT32_MAX) choose_kernels(total_ + weight);
}

void CountMinTable::widen() {
  if (wide_) return;
  Buffer widened(count_min::table_bytes(shape(), true), counters_.memory());
  family_->sum_mixed(widened.data<std::uint64_t>(), counters_.data<std::uint32_t>(),
                     count_min::padded_counters(shape()));
  counters_ = std::move(widened);
  wide_ = true;
  choose_kernels(total_);
}

void CountMinTable::add(std::uint64_t hash, std::uint64_t weight) {
  if (try_add(hash, weight)) return;
  expect(weight);
  while (!update_->add_one(shape(), counters(), hash, weight)) widen();
  total_ += weight;
}

void CountMinTable::add(Hashes hashes, const std::uint64_t* weights) {
  const std::size_t done = update_->add(shape(), counters(), hashes, weights);
  total_ += sum_weights(weights, done);
  if (done == hashes.size()) return;
  widen();
  add(hashes.subspan(done), weights != nullptr ? weights + done : nullptr);
}

std::size_t CountMinTable::add_and_estimate(Hashes hashes, const std::uint64_t* weights,
                                            std::uint64_t* counts) noexcept {
  const std::size_t done = update_->add_and_estimate(shape(), counters(), hashes, weights, counts);
  total_ += sum_weights(weights, done);
  return done;
}

void CountMinTable::merge(const CountMinTable& other) {
  const std::size_t count = count_min::padded_counters(shape());
  const auto* const narrow = other.counters_.data<std::uint32_t>();
  const auto narrow_sums_fit = [&] {
    return total_ + other.total_ <= UINT32_MAX ||
           family_->sums_fit(counters_.data<std::uint32_t>(), narrow, count);
  };
  if (!wide_ && (other.wide_ || !narrow_sums_fit())) widen();
  if (!wide_) {
    family_->sum_narrow(counters_.data<std::uint32_t>(), narrow, count);
  } else if (!other.wide_) {
    family_->sum_mixed(counters_.data<std::uint64_t>(), narrow, count);
  } else {
    family_->sum_wide(counters_.data<std::uint64_t>(), other.counters_.data<std::uint64_t>(),
                      count);
  }
  total_ += other.total_;
}

// A widened table keeps its memory, and uses the first half of it.
void CountMinTable::clear() noexcept {
  counters_.zero();
  wide_ = form_.wide;
  choose_kernels(total_ = 0);
}

}  // namespace sketchline::detail
