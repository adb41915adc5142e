// Each row gets a random time, exponential with its weight as the rate, and the sample is the rows
// with the earliest times. Rows that beat the latest time T arrive at the rate T for each unit of
// weight, so one draw says how much weight to pass over.
#include "sketchline/reservoir.h"

#include <algorithm>
#include <array>

#include "core/format/stored_keys.h"
#include "core/keys/rows.h"
#include "core/keys/weights.h"
#include "core/sketch/planning.h"
#include "families/sampling/random.h"

namespace sketchline {
namespace {

using detail::require_sound;
using reservoir::draw_exponential;

constexpr std::uint64_t max_capacity = std::uint64_t{1} << 32;

using Options = Reservoir::Options;
constexpr std::array parameters{
    detail::option<&Options::capacity>("capacity", "the size of the sample",
                                       Parameter::Role::sets_size),
};

}  // namespace

// By Hoeffding's inequality, which holds for draws without replacement too.
Plan Reservoir::plan_sketch(Arguments arguments, const PlanOptions& options) {
  const double risk = detail::risk_of_each(options, 1 - options.confidence);
  const double draws_at_1 = std::log(2 / risk) / 2;
  detail::size_for_error(arguments, "capacity", options, Options().capacity, max_capacity,
                         [&](double error) { return draws_at_1 / (error * error); });
  const std::uint64_t capacity = Reservoir(detail::options_of<Reservoir>(arguments)).capacity();
  return {.arguments = std::move(arguments),
          .shape = {{"capacity", capacity}},
          .guarantee = {Guarantee::Measure::sample_share,
                        std::min(std::sqrt(draws_at_1 / static_cast<double>(capacity)), 1.0), risk},
          .bytes = capacity * (sizeof(Row) + 2 * options.key_bytes),
          .cache_lines = 0,
          .textbook_bytes = static_cast<double>(capacity * (8 + options.key_bytes))};
}

constinit const Kind Reservoir::description = detail::describe<Reservoir, decode, plan_sketch>({
    .name = "reservoir",
    .class_name = "Reservoir",
    .summary = "a random sample of the keys",
    .parameters = parameters,
});

Reservoir::Reservoir() : Reservoir(Options{}) {}

Reservoir::Reservoir(const Options& options)
    : SketchOf(options.seed, options.backend),
      rows_(options.memory),
      keys_(options.memory),
      capacity_(detail::require_within("capacity", options.capacity, 1, max_capacity)),
      random_(options.seed) {}

std::unique_ptr<Sketch> Reservoir::empty_copy(std::pmr::memory_resource* memory) const {
  return std::make_unique<Reservoir>(Options{capacity_, seed(), memory, backend()});
}

void Reservoir::add(const KeyRef& key, Weight weight) {
  detail::require_room(total_, weight.value());
  if (!pass_over(weight.value())) offer(key, weight.value());
  record(key.kind());
}

bool Reservoir::pass_over(std::uint64_t weight) noexcept {
  if (weight > skip_) return false;
  skip_ -= weight;
  total_ += weight;
  return true;
}

void Reservoir::add_batch(const Keys& keys, const std::uint64_t* weights) {
  detail::require_originals(keys);
  detail::total_weight(keys, weights, ~total_);
  begin_batch(keys);
  const bool can_jump = weights == nullptr && keys.column().validity == nullptr;
  for (std::size_t row = 0; row < keys.size(); ++row) {
    if (can_jump) {
      const std::uint64_t jump = std::min<std::uint64_t>(skip_, keys.size() - row);
      pass_over(jump);
      row += jump;
      if (row == keys.size()) return;
    }
    const std::uint64_t weight = weights != nullptr ? weights[row] : 1;
    if (keys.is_null(row) || pass_over(weight)) continue;
    offer(keys[row], weight);
  }
}

void Reservoir::offer(const KeyRef& key, std::uint64_t weight) {
  const bool full = rows_.size() == capacity_;
  if (!full && rows_.size() == rows_.capacity())
    rows_.reserve(std::min<std::uint64_t>(2 * rows_.size() + 1, capacity_));
  Row row{.time = 0, .position = total_, .weight = weight, .key = keys_.keep(key)};

  // Stirring the keys in sends shards that have one seed their separate ways.
  random_ ^= hash_of(key);
  row.time = draw_exponential(random_) / (static_cast<double>(weight - skip_) - skip_fraction_);
  if (full) {
    // The skip ended at this row's first arrival before T, which is uniform. The rest of its weight
    // may give an earlier one.
    row.time = std::min(row.time, reservoir::draw_uniform(random_) * rows_.front().time);
    std::pop_heap(rows_.begin(), rows_.end());
    dropped_bytes_ += rows_.back().key.tag.text_size();
    rows_.pop_back();
  }
  rows_.push_back(row);
  std::push_heap(rows_.begin(), rows_.end());
  total_ += weight;
  draw_skip();
  free_dropped_keys();
}

void Reservoir::draw_skip() noexcept {
  const double skip =
      rows_.size() == capacity_ ? draw_exponential(random_) / rows_.front().time : 0;
  skip_ = skip < 0x1p64 ? static_cast<std::uint64_t>(skip) : ~std::uint64_t{0};
  skip_fraction_ = skip < 0x1p64 ? skip - std::floor(skip) : 0;
}

void Reservoir::free_dropped_keys() noexcept {
  if (dropped_bytes_ <= keys_.used_bytes() / 2 + rows_.size()) return;
  std::sort(rows_.begin(), rows_.end(),
            [](const Row& a, const Row& b) { return a.key.bits < b.key.bits; });
  keys_.compact(rows_);
  std::make_heap(rows_.begin(), rows_.end());
  dropped_bytes_ = 0;
}

void Reservoir::begin_shard(std::uint64_t number) noexcept {
  random_ = seed() ^ kernels::mix(number);
}

void Reservoir::clear_state() noexcept {
  rows_.clear();
  keys_.clear();
  total_ = dropped_bytes_ = 0;
  random_ = seed();
  draw_skip();
}

std::vector<Reservoir::Row> Reservoir::in_stream_order() const {
  std::vector<Row> rows(rows_.begin(), rows_.end());
  std::sort(rows.begin(), rows.end(),
            [](const Row& a, const Row& b) { return a.position < b.position; });
  return rows;
}

std::vector<KeyValue> Reservoir::sample() const {
  std::vector<KeyValue> keys;
  keys.reserve(rows_.size());
  for (const Row& row : in_stream_order()) keys.push_back(keys_.key(row.key).value());
  return keys;
}

std::vector<Property> Reservoir::properties() const {
  return {{"capacity", capacity_}, {"total", total_}};
}

void Reservoir::encode(detail::Encoder& out) const {
  out.put(capacity_);
  out.put(total_);
  detail::ByteWriter& state = out.state();
  state.put(random_);
  state.put(skip_);
  state.put(skip_fraction_);
  for (const Row& row : in_stream_order()) {
    state.put(row.time);
    state.put(row.position);
    state.put(row.weight);
    put_key(state, keys_.key(row.key));
  }
}

std::unique_ptr<Sketch> Reservoir::decode(detail::Decoder& in) {
  const auto capacity = in.get<std::uint64_t>();
  const auto total = in.get<std::uint64_t>();
  require_sound(capacity >= 1 && capacity <= max_capacity, "its capacity is impossible");
  auto sketch = std::make_unique<Reservoir>(
      Options{capacity, in.seed(), in.runtime().memory, in.runtime().backend});
  detail::ByteReader state(in.state());
  sketch->total_ = total;
  sketch->random_ = state.get<std::uint64_t>();
  sketch->skip_ = state.get<std::uint64_t>();
  sketch->skip_fraction_ = state.get<double>();
  auto& rows = sketch->rows_;
  std::uint64_t end = 0;
  std::uint64_t weight = 0;
  while (!state.at_end()) {
    const Row row{state.get<double>(), state.get<std::uint64_t>(), state.get<std::uint64_t>(),
                  sketch->keys_.keep(get_key(state))};
    require_sound(row.time > 0 && row.time < 1e30 && row.position >= end && row.position < total &&
                      row.weight >= 1 && row.weight <= total - row.position,
                  "a row is impossible");
    end = row.position + row.weight;
    weight += row.weight;
    rows.push_back(row);
  }
  require_sound(
      rows.size() == capacity || (rows.size() < capacity && weight == total && sketch->skip_ == 0),
      "its sizes do not agree");
  require_sound(sketch->skip_fraction_ >= 0 && sketch->skip_fraction_ < 1,
                "its skip is impossible");
  std::make_heap(rows.begin(), rows.end());
  return sketch;
}

}  // namespace sketchline
