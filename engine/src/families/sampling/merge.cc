// Merging samples. Sketches with one seed draw alike while their streams begin alike, so the sides
// are not independent, and their times cannot simply be compared.
#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/keys/weights.h"
#include "families/sampling/random.h"
#include "sketchline/detail/core/base/open_table.h"
#include "sketchline/reservoir.h"

namespace sketchline {
namespace {

using reservoir::draw_bits;
using reservoir::draw_exponential;

/// The last bits of a row's time are noise, and stay with it through merges. Two rows that agree in
/// those and in their key are twins: the same draw, made by two sketches.
constexpr std::uint64_t tag_mask = (1 << 24) - 1;

std::uint64_t tag_of(double time) { return std::bit_cast<std::uint64_t>(time) & tag_mask; }

double with_tag(double time, std::uint64_t tag) {
  return std::bit_cast<double>((std::bit_cast<std::uint64_t>(time) & ~tag_mask) | (tag & tag_mask));
}

std::uint64_t name_of(std::uint64_t key_hash, double time) { return key_hash + tag_of(time); }

constexpr auto is_later = [](const auto& a, const auto& b) { return b < a; };

/// Notes the name of a row that a merge has taken, and returns whether it is new. No two of those
/// rows may be twins, or they would share their luck.
bool note_new(detail::OpenTable<std::uint64_t>& taken, std::uint64_t name) {
  name = kernels::mix(name) | 1;
  std::uint64_t& slot = taken.find(name / 2, [name](std::uint64_t held) { return held == name; });
  return std::exchange(slot, name) == 0;
}

}  // namespace

std::uint64_t Reservoir::dropped_weight() const noexcept {
  std::uint64_t weight = total_;
  for (const Row& row : rows_) weight -= row.weight;
  return weight;
}

void Reservoir::merge_state(const Sketch& same_kind) {
  const Reservoir& other = as_self(same_kind);
  if (&other == this) return merge_state(Reservoir(other));
  detail::require_room(total_, other.total_);
  other.dropped_weight() == 0 && other.capacity_ >= capacity_ ? replay(other) : redraw_with(other);
}

// A sample that has all of its stream can be added row by row.
void Reservoir::replay(const Reservoir& whole) {
  const std::vector<Row> rows = whole.in_stream_order();
  const std::uint64_t needed = std::min<std::uint64_t>(rows_.size() + rows.size(), capacity_);
  if (needed > rows_.capacity())
    rows_.reserve(std::clamp<std::uint64_t>(2 * rows_.size(), needed, capacity_));
  keys_.reserve(whole.keys_.used_bytes());
  for (const Row& row : rows) {
    if (!pass_over(row.weight)) offer(whole.keys_.key(row.key), row.weight);
  }
}

// Given which rows were drawn, and when the next would have been, their times are independent and
// can be drawn again. Twins get opposite luck, so a merge takes one of them where it can. Shards
// that are all alike then still give as many different draws as the sample has room for.
std::vector<Reservoir::Row> Reservoir::reshuffled(const Reservoir& side, std::uint64_t salt,
                                                  bool is_second) const {
  const std::uint64_t dropped = side.dropped_weight();
  // Rows that no draw has chosen have no twins.
  if (dropped == 0) salt = kernels::mix(salt + (is_second ? 1 : 2));
  const double wait = draw_exponential(salt);
  const double next_time =
      dropped == 0 ? HUGE_VAL : side.rows_.front().time + wait / static_cast<double>(dropped);

  std::vector<Row> rows(side.rows_.begin(), side.rows_.end());
  // Among equal weights, the times are in the order of their quantiles.
  const bool are_alike = std::all_of(rows.begin(), rows.end(),
                                     [&](const Row& row) { return row.weight == rows[0].weight; });
  for (Row& row : rows) {
    const std::uint64_t name =
        dropped == 0 ? row.position : name_of(hash_of(side.keys_.key(row.key)), row.time);
    std::uint64_t luck = kernels::mix(name) ^ salt;
    const double drawn = reservoir::draw_uniform(luck);
    const double share = is_second ? 1 - drawn : drawn;
    const double time =
        are_alike ? share
                  : reservoir::exponential_below(next_time, static_cast<double>(row.weight), share);
    row.time = with_tag(time, dropped == 0 ? draw_bits(luck) : tag_of(row.time));
  }
  std::make_heap(rows.begin(), rows.end(), is_later);
  return rows;
}

// Each draw picks a side by the weight that it has left, and takes that side's next row.
void Reservoir::redraw_with(const Reservoir& other) {
  Reservoir merged(
      Options{std::min(capacity_, other.capacity_), seed(), keys_.memory(), backend()});
  merged.record(key_kinds());
  merged.total_ = total_ + other.total_;
  merged.random_ = kernels::mix(random_) + other.random_ + merged.total_;

  struct Side {
    const detail::KeyStore& keys;
    std::vector<Row> heap;
    std::uint64_t weight_left;
    std::uint64_t first_position;
  };
  const std::uint64_t salt = draw_bits(merged.random_);
  std::array sides{Side{keys_, reshuffled(*this, salt, false), total_, 0},
                   Side{other.keys_, reshuffled(other, salt, true), other.total_, total_}};
  const std::size_t size =
      std::min<std::uint64_t>(rows_.size() + other.rows_.size(), merged.capacity_);
  merged.rows_.reserve(size);
  detail::OpenTable<std::uint64_t> taken(system_memory(), 2 * size);
  double time = 0;
  for (std::uint64_t left = merged.total_; left != 0 && merged.rows_.size() < merged.capacity_;) {
    const auto point = static_cast<__uint128_t>(draw_bits(merged.random_)) * left >> 64;
    Side& side = sides[point < sides[0].weight_left ? 0 : 1];
    std::pop_heap(side.heap.begin(), side.heap.end(), is_later);
    const Row row = side.heap.back();
    side.heap.pop_back();
    const Key key = side.keys.key(row.key);
    const std::uint64_t tag = note_new(taken, name_of(hash_of(key), row.time))
                                  ? tag_of(row.time)
                                  : draw_bits(merged.random_);
    time += draw_exponential(merged.random_) / static_cast<double>(left);
    merged.rows_.push_back({with_tag(time, tag), side.first_position + row.position, row.weight,
                            merged.keys_.keep(key)});
    side.weight_left -= row.weight;
    left -= row.weight;
  }
  std::reverse(merged.rows_.begin(), merged.rows_.end());
  std::make_heap(merged.rows_.begin(), merged.rows_.end());
  merged.draw_skip();
  *this = std::move(merged);
}

}  // namespace sketchline
