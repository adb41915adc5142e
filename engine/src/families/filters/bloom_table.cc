#include "sketchline/detail/families/bloom_table.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

#include "core/keys/chunks.h"
#include "core/sketch/storage.h"
#include "families/filters/bloom_model.h"
#include "families/filters/bloom_sizing.h"

namespace sketchline::detail {

using kernels::BloomShape;
using kernels::Hashes;

void BloomTable::add(const Keys& keys, const Hasher& hasher) {
  for_each_chunk(keys, hasher, cells_.size(), [this](const Chunk& chunk) { add(chunk.hashes); });
}

void BloomTable::contains(const Keys& keys, const Hasher& hasher,
                          std::span<std::uint8_t> found) const {
  answer_each(keys, hasher, cells_.size(), found,
              [this](Hashes hashes, std::uint8_t* out) { contains(hashes, out); });
}

MergeCheck BloomTable::compare_shape(const BloomTable& other) const {
  if (shape() == other.shape()) return {true};
  const auto describe = [](const BloomSize& size) {
    return join(size.shape.blocked() ? "blocked, " : "classic, ", size.shape.bits, " bits, ",
                size.shape.probes, " probes",
                size.capacity != 0 ? join(", capacity ", size.capacity, " at fpr ", size.fpr) : "");
  };
  return {.error = detail::error_of(ErrorCode::shape_mismatch,
                                    "cannot combine filters of different shapes: (",
                                    describe(size_), ") and (", describe(other.size_), ")")};
}

// Both are true of this shape. Keeping the greater makes the order of merges irrelevant.
void BloomTable::take_larger_size(const BloomTable& other) noexcept {
  if (std::tie(other.size_.capacity, other.size_.fpr) > std::tie(size_.capacity, size_.fpr))
    size_ = other.size_;
}

void BloomTable::merge(const BloomTable& other) noexcept {
  take_larger_size(other);
  family_->unite(cells_.as<std::uint64_t>(), other.words());
  intersected = intersected || other.intersected;
}

void BloomTable::intersect(const BloomTable& other) noexcept {
  take_larger_size(other);
  family_->intersect(cells_.as<std::uint64_t>(), other.words());
  intersected = true;
}

void BloomTable::clear() noexcept {
  cells_.zero();
  intersected = false;
}

// A hash picks place floor(hash x n / 2^64). Dividing n by a factor divides every place by it.
void BloomTable::fold(double fpr) {
  require_probability("fpr", fpr);
  const auto keys = static_cast<std::uint64_t>(std::max(std::round(estimate()), 1.0));
  const auto folds_by = [&](std::uint64_t factor) {
    const BloomShape smaller =
        *bloom::shape_of(shape().bits / factor, shape().probes, shape().lane_bits);
    // The model picks the size, and the folded bits themselves confirm it.
    if (factor == 1 || !bloom::holds(smaller, keys, fpr)) return false;
    BloomTable folded = folded_to({smaller, bloom::capacity_of(smaller, fpr), fpr});
    if (folded.current_fpr() > fpr) return false;
    *this = std::move(folded);
    return true;
  };
  // The factors, from the largest down.
  const std::uint64_t places = shape().blocked() ? shape().segment_blocks : shape().bits;
  std::uint64_t low = 1;
  for (; low * low < places; ++low) {
    if (places % low == 0 && folds_by(places / low)) return;
  }
  for (; low > 1; --low) {
    if (low * low <= places && places % low == 0 && folds_by(low)) return;
  }
}

BloomTable BloomTable::folded_to(const BloomSize& size) const {
  const std::uint64_t factor = shape().bits / size.shape.bits;
  BloomTable folded(size, *family_, cells_.memory());
  folded.intersected = intersected;
  std::uint64_t* const out = folded.words();
  if (shape().blocked()) {
    const std::uint64_t block_words = shape().lane_bits / 8;
    for (std::uint64_t block = 0; block < shape().bits / 64 / block_words; ++block) {
      std::uint64_t* const target = &out[block / factor * block_words];
      for (std::uint64_t word = 0; word < block_words; ++word)
        target[word] |= words()[block * block_words + word];
    }
    return folded;
  }
  for (std::uint64_t word = 0; word < cells_.size() / 8; ++word) {
    for (std::uint64_t left = words()[word]; left != 0; left &= left - 1) {
      const std::uint64_t bit =
          (word * 64 + static_cast<unsigned>(std::countr_zero(left))) / factor;
      out[bit / 64] |= std::uint64_t{1} << (bit % 64);
    }
  }
  return folded;
}

BloomTable::Fill BloomTable::measure() const noexcept {
  // A classic table is read as one segment of wide blocks, of which only the set bits count.
  const std::uint32_t lane_bits = shape().blocked() ? shape().lane_bits : 64;
  const std::uint64_t blocks = shape().blocked() ? shape().segment_blocks : shape().lines();
  Fill fill{.used_cells = 0, .fpr = 1};
  for (std::uint64_t segment = 0; segment < std::max(shape().segments, 1U); ++segment) {
    double patterns = 0;
    const std::uint64_t end = (segment + 1) * blocks;
    for (std::uint64_t first = end - blocks; first < end; first += kernels::bloom_max_fill_blocks) {
      const auto piece = family_->fill(
          words(), lane_bits, {first, std::min(first + kernels::bloom_max_fill_blocks, end)});
      fill.used_cells += piece.set_bits;
      patterns += static_cast<double>(piece.patterns);
    }
    fill.fpr *=
        patterns / std::pow(lane_bits, kernels::bloom_block_probes) / static_cast<double>(blocks);
  }
  if (!shape().blocked()) {
    fill.fpr = std::pow(static_cast<double>(fill.used_cells) / static_cast<double>(shape().bits),
                        shape().probes);
  }
  fill.fpr = std::min(
      fill.fpr + bloom::collision_rate(bloom::estimate_keys(shape(), fill.used_cells)), 1.0);
  return fill;
}

double BloomTable::estimate() const noexcept {
  return bloom::estimate_keys(shape(), measure().used_cells);
}
double BloomTable::current_fpr() const noexcept { return measure().fpr; }

Bounds BloomTable::bounds(double confidence) const {
  require_probability("confidence", confidence);
  Bounds bounds = bloom::bound_keys(shape(), measure().used_cells, confidence);
  // Different keys of the two filters can leave the same bit set, so no bit proves a shared key.
  if (intersected) bounds.lower = 0;
  return bounds;
}

Health BloomTable::health() const {
  const Fill fill = measure();
  const Bounds keys = bloom::bound_keys(shape(), fill.used_cells, near_certainty);
  Health now{.fill = static_cast<double>(fill.used_cells) / static_cast<double>(shape().bits),
             .keys = keys.estimate,
             .current_fpr = fill.fpr};
  if (capacity()) {
    now.fpr = size_.fpr;
    now.over_capacity = keys.lower > static_cast<double>(size_.capacity);
  }
  return now;
}

std::vector<Property> BloomTable::properties(std::optional<Property> first) const {
  std::vector<Property> all;
  if (first) all.push_back(std::move(*first));
  const auto count = [&](std::string_view name, std::uint64_t value) {
    all.emplace_back(name, value);
  };
  count(shape().counting() ? "counters" : "bits", shape().bits);
  count("probes", shape().probes);
  if (!capacity()) return all;
  count("capacity", size_.capacity);
  all.emplace_back("fpr", size_.fpr);
  return all;
}

void BloomTable::encode(Encoder& out) const {
  out.put(shape().bits);
  out.put(size_.capacity);
  out.put(size_.fpr);
  out.put(shape().probes);
  out.put(static_cast<std::uint8_t>(shape().lane_bits));
  out.put(intersected);
  out.borrow_state(bytes());
}

BloomTable BloomTable::decode(Decoder& in, const kernels::BloomKernels& family, bool counting) {
  const auto bits = in.get<std::uint64_t>();
  const auto capacity = in.get<std::uint64_t>();
  const auto fpr = in.get<double>();
  const auto probes = in.get<std::uint32_t>();
  const auto shape = bloom::shape_of(bits, probes, in.get<std::uint8_t>());
  const bool intersected = in.get_flag();
  const auto state = in.state();
  require_sound(shape && shape->counting() == counting && state.size() == shape->lines() * 64,
                "its sizes do not agree");
  require_sound(capacity == 0 ? fpr == 0 : fpr > 0 && fpr < 1, "its rate is impossible");
  for (std::uint64_t bit = bits; !counting && bit < state.size() * 8; ++bit) {
    require_sound((state[bit / 8] >> (bit % 8) & std::byte{1}) == std::byte{0},
                  "a bit past its size is set");
  }
  BloomTable table({*shape, capacity, fpr}, family, in.keep(state));
  table.intersected = intersected;
  return table;
}

}  // namespace sketchline::detail
