#include "sketchline/count_min.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.h"
#include "count_min/sizing.h"
#include "keys/chunks.h"
#include "keys/rows.h"
#include "keys/weights.h"
#include "registry/arguments.h"
#include "top/listing.h"

namespace sketchline {
namespace {

using detail::fail;
using kernels::Hashes;

void require_same_table(const CountMin& sketch, const CountMin& other) {
  const auto describe = [](const CountMin& table) {
    return detail::name_of(table.layout()) + ", width " + std::to_string(table.width()) +
           ", depth " + std::to_string(table.depth());
  };
  if (sketch.width() != other.width() || sketch.depth() != other.depth() ||
      sketch.layout() != other.layout()) {
    fail(ErrorCode::shape_mismatch, "cannot combine Count-Min sketches of different shapes: (",
         describe(sketch), ") and (", describe(other), ")");
  }
  if (sketch.update() != other.update()) {
    fail(ErrorCode::incompatible,
         "cannot combine a conservative Count-Min sketch with a plain one");
  }
}

}  // namespace

CountMin::CountMin() : CountMin(Options{}) {}

CountMin::CountMin(const Options& options)
    : CountMin(count_min::plan(options), options.seed, {options.memory, options.backend}) {}

std::size_t CountMin::bytes_for(const Options& options) {
  const Plan plan = count_min::plan(options);
  return count_min::table_bytes(plan.shape, plan.wide);
}

CountMin::CountMin(const Plan& plan, std::uint64_t seed, const Runtime& runtime)
    : CountMin(plan, seed, runtime,
               {count_min::table_bytes(plan.shape, plan.wide), runtime.memory}) {}

CountMin::CountMin(const Plan& plan, std::uint64_t seed, const Runtime& runtime,
                   detail::Buffer table)
    : SketchOf(seed, runtime.backend),
      table_(std::move(table)),
      shape_(plan.shape),
      delta_(plan.delta),
      rule_(plan.update),
      starts_wide_(plan.wide) {
  if (plan.top != 0) hottest_.emplace(plan.top, runtime.memory);
  use_counters(plan.wide);
}

std::unique_ptr<Sketch> CountMin::empty_copy(std::pmr::memory_resource* memory) const {
  return std::make_unique<CountMin>(CountMin({shape_, delta_, rule_, starts_wide_, hottest_count()},
                                             seed(), {memory, backend()}));
}

void CountMin::use_counters(bool wide) noexcept {
  wide_ = wide;
  ops_ = &backend()->count_min.select(shape_, wide);
  prepare_for(total_);
}

void CountMin::prepare_for(std::uint64_t total) noexcept {
  constexpr std::uint64_t narrow_limit = std::numeric_limits<std::uint32_t>::max();
  const bool fits = total <= narrow_limit;
  update_ = rule_ == Update::plain ? &ops_->plain
            : fits                 ? &ops_->conservative_unchecked
                                   : &ops_->conservative;
  quick_total_ = hottest_ ? 0 : fits ? narrow_limit : ~std::uint64_t{0};
}

void CountMin::make_room() {
  if (wide_) return;
  detail::Buffer widened(count_min::table_bytes(shape_, true), table_.memory());
  backend()->count_min.sum_mixed(widened.data<std::uint64_t>(), table_.data<std::uint32_t>(),
                                 count_min::padded_counters(shape_));
  table_ = std::move(widened);
  use_counters(true);
}

void CountMin::add_hash(std::uint64_t hash, std::uint64_t weight) {
  detail::require_room(total_, weight);
  if (total_ + weight > quick_total_) prepare_for(total_ + weight);
  while (!update_->add_one(shape_, table_.data<void>(), hash, weight)) make_room();
  total_ += weight;
}

bool CountMin::add_up_to(std::uint64_t hash, std::uint64_t weight, std::uint64_t limit) {
  if (weight > limit - std::min(limit, ops_->estimate_one(shape_, table_.data<void>(), hash)))
    return false;
  add_hash(hash, weight);
  return true;
}

// A key that is passed over has an estimate, and so a count, of at most the floor.
void CountMin::note_hot(std::uint64_t hash, const KeyRef& key, std::uint64_t count) {
  if (count <= hottest_->floor()) return;
  detail::KeyTable::Entry& entry = hottest_->entry(hash, key);
  entry.upper = count;
  entry.doubt = 0;
}

void CountMin::add_slowly(Key key, std::uint64_t weight) {
  // All that can fail comes before the counters change.
  if (hottest_) hottest_->prepare_for(key);
  const HashedKey hashed = hasher().prepare(key);
  const std::uint64_t count = estimate(hashed) + weight;
  add_hash(hashed.hash.bits, weight);
  record(key.kind());
  if (hottest_) note_hot(hashed.hash.bits, key, count);
}

void CountMin::add_slowly(const HashedKey& key, std::uint64_t weight) {
  if (hottest_) detail::require_originals(hasher().adopt({&key.hash, 1}, key.kind));
  add_hash(hasher().bits_of(key), weight);
  record(key.kind);
}

void CountMin::add(const Keys& keys, Weights weights) {
  add_batch(keys, detail::one_for_each(keys, weights));
}

std::size_t CountMin::apply(const Keys& keys, const detail::Chunk& chunk, std::size_t done,
                            const std::uint64_t* weights) {
  const Hashes hashes = chunk.hashes.subspan(done);
  if (weights != nullptr) weights += done;
  detail::Scratch<std::uint64_t> counts;
  const std::size_t applied = hottest_ ? update_->add_and_estimate(shape_, table_.data<void>(),
                                                                   hashes, weights, counts.data())
                                       : update_->add(shape_, table_.data<void>(), hashes, weights);
  total_ += detail::sum_weights(weights, applied);
  if (!hottest_) return applied;

  detail::Scratch<Key> rows;
  detail::read_keys(keys, chunk.first, {rows.data(), chunk.size});
  try {
    for (std::size_t i = 0; i < applied; ++i)
      note_hot(hashes[i], rows[chunk.row(done + i)], counts[i]);
  } catch (...) {
    // Some keys were counted but found no place, and the bound on absent keys must cover them.
    hottest_->admit_absent(*std::max_element(counts.data(), counts.data() + applied));
    throw;
  }
  return applied;
}

void CountMin::add_batch(const Keys& keys, const std::uint64_t* weights) {
  if (hottest_) detail::require_originals(keys);
  prepare_for(total_ + detail::total_weight(keys, weights, ~total_));
  admit(keys);
  detail::for_each_chunk(keys, hasher(), size_bytes(), [&](const detail::Chunk& chunk) {
    detail::Scratch<std::uint64_t> scratch;
    const std::uint64_t* const amounts = chunk.select(weights, scratch);
    const std::size_t done = apply(keys, chunk, 0, amounts);
    if (done == chunk.hashes.size()) return;
    make_room();
    apply(keys, chunk, done, amounts);
  });
}

detail::Sharing CountMin::sharing() const noexcept {
  return {.copy_bytes = count_min::table_bytes(shape_, true) +
                        (hottest_ ? hottest_->typical_peak_bytes() : 0),
          .has_parts = !hottest_,
          .parts_are_exact = !hottest_ && rule_ == Update::plain,
          .weight_room = ~total_,
          .require_addable = hottest_ ? detail::require_originals : nullptr};
}

// Conservative update reads all of a key's counters, so a part can only be updated plainly.
std::size_t CountMin::add_part(Hashes hashes, const std::uint64_t* weights, detail::Part part) {
  return ops_->add_within(shape_, table_.data<void>(), hashes, weights, part.of(shape_.counters()));
}

void CountMin::estimate(const Keys& keys, std::span<std::uint64_t> counts) const {
  detail::answer_each<std::uint64_t>(keys, hasher(), size_bytes(), counts,
                                     [this](Hashes hashes, std::uint64_t* out) {
                                       ops_->estimate(shape_, table_.data<void>(), hashes, out);
                                     });
}

double CountMin::epsilon(std::optional<double> delta) const {
  detail::require_probability("delta", delta.value_or(delta_));
  return count_min::epsilon_of(shape_, delta.value_or(delta_));
}

CountBounds CountMin::bounds(const KeyRef& key, double confidence) const {
  detail::require_probability("confidence", confidence);
  return bounds_of(hash_of(key), confidence);
}

TopKeys CountMin::top(std::size_t count, double confidence) const {
  detail::require_probability("confidence", confidence);
  if (!hottest_ || count > hottest_count()) {
    fail(ErrorCode::unsupported, "this Count-Min sketch keeps ", hottest_count(),
         " of its hottest keys; build it with a higher top");
  }
  return detail::list_keys(
      *hottest_, [&](const auto& entry) { return bounds_of(entry.hash, confidence); }, count);
}

CountBounds CountMin::bounds_of(std::uint64_t hash, double confidence) const {
  const std::uint64_t count = ops_->estimate_one(shape_, table_.data<void>(), hash);
  const double error = count_min::epsilon_of(shape_, 1 - confidence) * static_cast<double>(total_);
  const std::uint64_t lower =
      error < static_cast<double>(count) ? count - static_cast<std::uint64_t>(error) : 0;
  return {count, lower, count, confidence};
}

void CountMin::merge_state(const Sketch& same_kind) {
  const auto& other = static_cast<const CountMin&>(same_kind);
  require_same_table(*this, other);
  if (hottest_.has_value() != other.hottest_.has_value()) {
    fail(ErrorCode::incompatible, "only one of these Count-Min sketches keeps its hottest keys");
  }
  detail::require_room(total_, other.total_);
  std::optional<detail::KeyTable> hottest;
  if (hottest_) {
    hottest = hottest_->merged(*other.hottest_, [&](std::uint64_t hash) {
      return ops_->estimate_one(shape_, table_.data<void>(), hash) +
             other.ops_->estimate_one(shape_, other.table_.data<void>(), hash);
    });
  }

  const kernels::CountMinKernels& kernels = backend()->count_min;
  const std::size_t count = count_min::padded_counters(shape_);
  const auto narrow_sums_fit = [&] {
    return total_ + other.total_ <= std::numeric_limits<std::uint32_t>::max() ||
           kernels.sums_fit(table_.data<std::uint32_t>(), other.table_.data<std::uint32_t>(),
                            count);
  };
  if (!wide_ && (other.wide_ || !narrow_sums_fit())) make_room();
  if (!wide_) {
    kernels.sum_narrow(table_.data<std::uint32_t>(), other.table_.data<std::uint32_t>(), count);
  } else if (!other.wide_) {
    kernels.sum_mixed(table_.data<std::uint64_t>(), other.table_.data<std::uint32_t>(), count);
  } else {
    kernels.sum_wide(table_.data<std::uint64_t>(), other.table_.data<std::uint64_t>(), count);
  }
  hottest_ = std::move(hottest);
  total_ += other.total_;
  delta_ = std::min(delta_, other.delta_);
}

// A widened table keeps its memory, and uses the first half of it.
void CountMin::clear_state() noexcept {
  table_.zero();
  total_ = 0;
  if (hottest_) hottest_->clear();
  use_counters(starts_wide_);
}

}  // namespace sketchline
