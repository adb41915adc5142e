#include "sketchline/count_min.h"

#include <algorithm>

#include "core/keys/chunks.h"
#include "core/keys/rows.h"
#include "core/keys/weights.h"
#include "core/sketch/options.h"
#include "families/frequency/count_min_sizing.h"
#include "families/frequency/listing.h"

namespace sketchline {
namespace {

using detail::CountMinTable;
using detail::KeyTable;
using kernels::Hashes;

// A key that is passed over has an estimate, and so a count, of at most the floor.
void note_count(KeyTable& hottest, std::uint64_t hash, const KeyRef& key, std::uint64_t count) {
  if (count <= hottest.floor()) return;
  KeyTable::Entry& entry = hottest.entry(hash, key);
  entry.upper = count;
  entry.uncertain = 0;
}

/// Adds a chunk of the keys to the table, and lists those that become hot.
void add_and_list(CountMinTable& table, KeyTable& hottest, const Keys& keys,
                  const detail::Chunk& chunk, const std::uint64_t* weights) {
  detail::Scratch<Key> rows;
  detail::Scratch<std::uint64_t> counts;
  detail::read_keys(keys, chunk.first, {rows.data(), chunk.size});
  for (std::size_t done = 0;; table.widen()) {
    const std::size_t added = table.add_and_estimate(
        chunk.hashes.subspan(done), weights != nullptr ? weights + done : nullptr, counts.data());
    try {
      for (std::size_t i = 0; i < added; ++i, ++done)
        note_count(hottest, chunk.hashes[done], rows[chunk.row(done)], counts[i]);
    } catch (...) {
      // Some keys were counted but found no place, and the bound on absent keys must cover them.
      hottest.allow_absent(*std::max_element(counts.data(), counts.data() + added));
      throw;
    }
    if (done == chunk.hashes.size()) return;
  }
}

}  // namespace

CountMin::CountMin() : CountMin(Options{}) {}

CountMin::CountMin(const Options& options)
    : SketchOf(options.seed, options.backend),
      table_(count_min::form_for(options), {options.memory, options.backend}),
      delta_(options.delta.value_or(count_min::default_delta)) {
  keep_hottest(options.top, options.memory);
}

void CountMin::keep_hottest(std::size_t count, std::pmr::memory_resource* memory) {
  if (count == 0) return;
  hottest_.emplace(count, memory);
  table_.refuse_simple_adds();
}

std::size_t CountMin::bytes_for(const Options& options) {
  return count_min::table_bytes(count_min::form_for(options).shape, options.wide);
}

std::unique_ptr<Sketch> CountMin::empty_copy(std::pmr::memory_resource* memory) const {
  auto copy = std::make_unique<CountMin>(CountMinTable(table_.form(), {memory, backend()}),
                                         hasher(), delta_);
  copy->keep_hottest(hottest_count(), memory);
  return copy;
}

const Ability* CountMin::find_ability(AbilitySet wanted) const noexcept {
  const AbilitySet lacking = hottest_ ? ability_set<Partitioned> : ability_set<HeavyHitters>;
  return wanted == lacking ? nullptr : SketchOf::find_ability(wanted);
}

void CountMin::add_slowly(Key key, std::uint64_t weight) {
  const HashedKey hashed = hasher().prepare(key);
  if (!hottest_) return add_slowly(hashed, weight);
  // All that can fail comes before the counters change.
  hottest_->prepare_for(key);
  const std::uint64_t count = estimate(hashed) + weight;
  table_.add(hashed.hash.bits, weight);
  record(key.kind());
  note_count(*hottest_, hashed.hash.bits, key, count);
}

void CountMin::add_slowly(const HashedKey& key, std::uint64_t weight) {
  if (hottest_) detail::require_originals(hasher().adopt({&key.hash, 1}, key.kind));
  table_.add(hasher().bits_of(key), weight);
  record(key.kind);
}

void CountMin::add_batch(const Keys& keys, const std::uint64_t* weights) {
  const auto add_all = [&](auto add_chunk) {
    table_.expect(detail::total_weight(keys, weights, ~total()));
    begin_batch(keys);
    detail::for_each_chunk(keys, hasher(), size_bytes(), [&](const detail::Chunk& chunk) {
      detail::Scratch<std::uint64_t> scratch;
      add_chunk(chunk, chunk.select(weights, scratch));
    });
  };
  if (!hottest_)
    return add_all([&](const auto& chunk, auto* amounts) { table_.add(chunk.hashes, amounts); });
  detail::require_originals(keys);
  add_all([&](const auto& chunk, auto* amounts) {
    add_and_list(table_, *hottest_, keys, chunk, amounts);
  });
}

std::size_t CountMin::peak_bytes() const noexcept {
  return count_min::table_bytes(table_.shape(), true) +
         (hottest_ ? hottest_->typical_peak_bytes() : 0);
}

void CountMin::query(const Keys& keys, std::span<std::uint64_t> counts) const {
  detail::answer_each(keys, hasher(), size_bytes(), counts,
                      [this](Hashes hashes, std::uint64_t* out) { table_.estimate(hashes, out); });
}

double CountMin::epsilon(std::optional<double> delta) const {
  detail::require_probability("delta", delta.value_or(delta_));
  return count_min::epsilon_of(table_.shape(), delta.value_or(delta_));
}

CountBounds CountMin::bounds(const KeyRef& key, double confidence) const {
  detail::require_probability("confidence", confidence);
  return bounds_of(hash_of(key), confidence);
}

CountBounds CountMin::bounds_of(std::uint64_t hash, double confidence) const {
  const std::uint64_t count = table_.estimate(hash);
  const double error =
      count_min::epsilon_of(table_.shape(), 1 - confidence) * static_cast<double>(total());
  const std::uint64_t lower =
      error < static_cast<double>(count) ? count - static_cast<std::uint64_t>(error) : 0;
  return {count, lower, count, confidence};
}

TopKeys CountMin::top(std::size_t count, double confidence) const {
  detail::require_probability("confidence", confidence);
  if (!hottest_ || count > hottest_count()) {
    detail::fail(ErrorCode::unsupported, "this Count-Min sketch keeps ", hottest_count(),
                 " of its hottest keys; build it with a higher top");
  }
  return detail::list_keys(
      *hottest_, [&](const auto& entry) { return bounds_of(entry.hash, confidence); }, count);
}

TopKeys CountMin::above(double share, Avoid avoid) const {
  require<HeavyHitters>();
  return detail::list_above(
      *hottest_, [&](const auto& entry) { return bounds_of(entry.hash, default_confidence); },
      total(), share, avoid);
}

MergeCheck CountMin::compare_shape(const Sketch& same_kind) const {
  const CountMin& other = as_self(same_kind);
  const auto describe = [](const CountMin& one) {
    return detail::join(detail::name_of(one.layout()), ", width ", one.width(), ", depth ",
                        one.depth());
  };
  if (table_.shape() != other.table_.shape()) {
    return {.error = detail::error_of(ErrorCode::shape_mismatch,
                                      "cannot combine Count-Min sketches of different shapes: (",
                                      describe(*this), ") and (", describe(other), ")")};
  }
  if (update() != other.update()) {
    return {.error = detail::error_of(
                ErrorCode::incompatible,
                "cannot combine a conservative Count-Min sketch with a plain one")};
  }
  if (hottest_.has_value() != other.hottest_.has_value()) {
    return {.error =
                detail::error_of(ErrorCode::incompatible,
                                 "only one of these Count-Min sketches keeps its hottest keys")};
  }
  return {hottest_count() == other.hottest_count() && delta_ == other.delta_};
}

void CountMin::merge_state(const Sketch& same_kind) {
  const CountMin& other = as_self(same_kind);
  detail::require_room(total(), other.total());
  auto hottest = hottest_.transform([&](const KeyTable& own) {
    return own.merged(*other.hottest_, [&](std::uint64_t hash) {
      return table_.estimate(hash) + other.table_.estimate(hash);
    });
  });
  table_.merge(other.table_);
  hottest_ = std::move(hottest);
  delta_ = std::min(delta_, other.delta_);
}

void CountMin::clear_state() noexcept {
  table_.clear();
  if (hottest_) hottest_->clear();
}

}  // namespace sketchline
