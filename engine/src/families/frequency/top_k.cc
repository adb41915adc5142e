#include "sketchline/top_k.h"

#include <algorithm>
#include <array>

#include "core/keys/chunks.h"
#include "core/keys/rows.h"
#include "core/keys/weights.h"
#include "core/sketch/planning.h"
#include "families/frequency/listing.h"

namespace sketchline {
namespace {

using detail::KeyTable;

CountBounds bounds_of(const KeyTable::Entry& entry) {
  return {entry.upper - entry.uncertain, entry.upper - entry.uncertain, entry.upper, 1};
}

using Options = TopK::Options;
constexpr std::array parameters{
    detail::option<&Options::capacity>("capacity", "counts are right to within total / capacity",
                                       Parameter::Role::sets_size),
};

Plan plan_sketch(Arguments arguments, const PlanOptions& options) {
  detail::size_for_error(arguments, "capacity", options, TopK::Options().capacity,
                         TopK::max_capacity, [](double error) { return 1 / error - 1; });
  const std::uint64_t capacity = TopK(detail::options_of<TopK>(arguments)).capacity();
  return {.arguments = std::move(arguments),
          .shape = {{"capacity", capacity}},
          .guarantee = {Guarantee::Measure::over_count, 1 / static_cast<double>(capacity + 1)},
          .bytes = KeyTable::peak_bytes(capacity, options.key_bytes),
          .cache_lines = options.key_bytes != 0 ? 3U : 2U,
          .textbook_bytes = static_cast<double>(capacity * (24 + options.key_bytes))};
}

}  // namespace

constinit const Kind TopK::description = detail::describe<TopK, decode, plan_sketch>({
    .name = "top-k",
    .class_name = "TopK",
    .summary = "which keys are the commonest?",
    .parameters = parameters,
});

TopK::TopK() : TopK(Options{}) {}

TopK::TopK(const Options& options)
    : SketchOf(options.seed, options.backend),
      table_(detail::require_within("capacity", options.capacity, 1, KeyTable::max_capacity),
             options.memory) {}

std::unique_ptr<Sketch> TopK::empty_copy(std::pmr::memory_resource* memory) const {
  return std::make_unique<TopK>(Options{capacity(), seed(), memory, backend()});
}

void TopK::add(const KeyRef& key, Weight weight) {
  detail::require_room(total_, weight.value());
  if (weight.value() != 0) table_.entry(hash_of(key), key).upper += weight.value();
  record(key.kind());
  total_ += weight.value();
}

void TopK::add_batch(const Keys& keys, const std::uint64_t* weights) {
  detail::require_originals(keys);
  detail::total_weight(keys, weights, ~total_);
  begin_batch(keys);
  const bool plain_numbers =
      weights == nullptr && !keys.kinds().strings && keys.column().validity == nullptr;
  detail::for_each_chunk(keys, hasher(), 0, [&](const detail::Chunk& chunk) {
    detail::Scratch<Key> rows;
    detail::read_keys(keys, chunk.first, {rows.data(), chunk.size});
    for (std::size_t i = 0; i < chunk.hashes.size(); ++i) {
      if (plain_numbers) {
        const std::size_t counted = table_.count_numbers(chunk.hashes.subspan(i), &rows[i]);
        total_ += counted;
        i += counted;
        if (i == chunk.size) return;
      }
      const std::size_t row = chunk.row(i);
      const std::uint64_t weight = weights != nullptr ? weights[chunk.first + row] : 1;
      if (weight == 0) continue;
      table_.entry(chunk.hashes[i], rows[row]).upper += weight;
      total_ += weight;
    }
  });
}

TopKeys TopK::top(std::size_t count) const { return detail::list_keys(table_, bounds_of, count); }

TopKeys TopK::above(double share, Avoid avoid) const {
  return detail::list_above(table_, bounds_of, total_, share, avoid);
}

CountBounds TopK::bounds(const KeyRef& key, double /*confidence*/) const noexcept {
  const KeyTable::Entry* const entry = table_.find(hash_of(key), key);
  return entry != nullptr ? bounds_of(*entry) : CountBounds{0, 0, table_.floor(), 1};
}

void TopK::query(const Keys& keys, std::span<std::uint64_t> answers) const {
  detail::require_originals(keys);
  detail::require_place_per_key("answers", answers.size(), keys.size());
  std::fill_n(answers.begin(), keys.size(), 0);
  detail::for_each_chunk(keys, hasher(), 0, [&](const detail::Chunk& chunk) {
    detail::Scratch<Key> rows;
    detail::read_keys(keys, chunk.first, {rows.data(), chunk.size});
    for (std::size_t i = 0; i < chunk.hashes.size(); ++i) {
      const KeyTable::Entry* const entry = table_.find(chunk.hashes[i], rows[chunk.row(i)]);
      answers[chunk.first + chunk.row(i)] = entry != nullptr ? entry->upper : table_.floor();
    }
  });
}

void TopK::merge_state(const Sketch& same_kind) {
  const TopK& other = as_self(same_kind);
  detail::require_room(total_, other.total_);
  if (!table_.add_exact(other.table_)) table_ = table_.merged(other.table_);
  total_ += other.total_;
}

void TopK::clear_state() noexcept {
  table_.clear();
  total_ = 0;
}

std::vector<Property> TopK::properties() const {
  return {{"capacity", capacity()}, {"total", total_}};
}

void TopK::encode(detail::Encoder& out) const {
  out.put(capacity());
  out.put(total_);
  table_.encode(out.state());
}

std::unique_ptr<Sketch> TopK::decode(detail::Decoder& in) {
  const auto capacity = in.get<std::uint64_t>();
  const auto total = in.get<std::uint64_t>();
  detail::require_sound(capacity >= 1 && capacity <= KeyTable::max_capacity,
                        "its capacity is impossible");
  auto sketch = std::make_unique<TopK>(
      Options{capacity, in.seed(), in.runtime().memory, in.runtime().backend});
  detail::ByteReader state(in.state());
  sketch->table_.decode(state, sketch->hasher(), total);
  sketch->total_ = total;
  return sketch;
}

}  // namespace sketchline
