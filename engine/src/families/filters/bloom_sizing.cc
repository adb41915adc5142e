#include "families/filters/bloom_sizing.h"

#include <cmath>

#include "core/base/fail.h"
#include "core/base/search.h"
#include "core/sketch/planning.h"
#include "families/filters/bloom_model.h"

namespace sketchline::bloom {
namespace {

using detail::fail;
using detail::first_passing;
using kernels::bloom_block_probes;
using kernels::bloom_max_probes;
using kernels::BloomShape;

/// Each block that a key touches costs a cache miss, and a narrow block takes half the work of a
/// wide one. A quicker shape is worth this much more memory than the classic formula's.
constexpr double affordable_overhead = 1.14;
/// A line holds only 128 counters, so its load varies more, and the same trade costs more.
constexpr double affordable_counting_overhead = 1.4;

/// The sizes on offer have seven significant bits. That wastes under 1.6%, and leaves the many
/// factors of two that folding needs.
constexpr std::uint64_t size_at_step(std::uint64_t step) {
  return step < 128 ? step : (64 + step % 64) << (step / 64 - 1);
}
constexpr std::uint64_t size_steps = std::uint64_t{64} * 36;
static_assert(size_at_step(size_steps) > max_bits);

std::optional<BloomShape> smallest_shape(std::uint32_t probes, std::uint32_t lane_bits,
                                         std::uint64_t capacity, double fpr) {
  const std::uint64_t unit = lane_bits != 0 ? probes * lane_bits : 1;
  const auto shape_at = [&](std::uint64_t step) {
    return shape_of(size_at_step(step) * unit, probes, lane_bits);
  };
  return shape_at(first_passing(1, size_steps, [&](std::uint64_t step) {
    const auto shape = shape_at(step);
    return !shape || holds(*shape, capacity, fpr);
  }));
}

/// `lane_widths` are the choices, with the quickest first and the most compact last.
BloomShape shape_for_rate(std::uint64_t capacity, double fpr,
                          std::initializer_list<std::uint32_t> lane_widths, double overhead) {
  if (capacity == 0) fail(ErrorCode::invalid_argument, "capacity must be at least 1");
  detail::require_probability("fpr", fpr);
  const auto keys = static_cast<double>(capacity);
  if (fpr <= collision_rate(keys)) {
    fail(ErrorCode::invalid_argument, "fpr ", fpr, " is out of reach: with ", capacity,
         " keys, collisions of 64-bit hashes alone give ", collision_rate(keys));
  }
  const double classic_bits = 8 * detail::classic_bloom_bytes(capacity, fpr);
  std::optional<BloomShape> best;
  const std::uint32_t step = *lane_widths.begin() != 0 ? bloom_block_probes : 1;
  for (std::uint32_t probes = step; probes <= bloom_max_probes && capacity <= max_bits;
       probes += step) {
    std::optional<BloomShape> shape;
    for (const std::uint32_t lane_bits : lane_widths) {
      shape = smallest_shape(probes, lane_bits, capacity, fpr);
      if (shape && static_cast<double>(shape->bits) <= overhead * classic_bits) return *shape;
    }
    if (best && (!shape || shape->bits > best->bits)) break;
    if (shape && (!best || shape->bits < best->bits)) best = shape;
  }
  if (!best) {
    fail(ErrorCode::invalid_argument, "capacity ", capacity, " at fpr ", fpr,
         " needs a filter over the limit of 128 GiB");
  }
  return *best;
}

BloomShape shape_for_study(std::uint64_t bits, std::uint64_t probes, Layout layout) {
  detail::require_within("probes", probes, 1, bloom_max_probes);
  const bool blocked = layout != Layout::classic && probes % bloom_block_probes == 0;
  if (layout == Layout::blocked && !blocked) {
    fail(ErrorCode::invalid_argument, "a blocked filter needs a multiple of 8 probes, not ",
         probes);
  }
  const std::uint64_t unit = blocked ? probes * 64 : 1;
  const auto shape = shape_of((bits + unit - 1) / unit * unit, probes, blocked ? 64 : 0);
  if (!shape) fail(ErrorCode::invalid_argument, "bits must be from 1 to 2^40, not ", bits);
  return *shape;
}

}  // namespace

detail::BloomSize size_for(const BloomFilter::Options& options) {
  if (options.bits && options.probes && !options.capacity && !options.fpr) {
    return {shape_for_study(*options.bits, *options.probes, options.layout)};
  }
  if (!options.capacity || options.bits || options.probes) {
    fail(ErrorCode::invalid_argument,
         "a Bloom filter needs either a capacity, with an optional fpr, or bits and probes");
  }
  const std::uint64_t capacity = *options.capacity;
  const double fpr = options.fpr.value_or(detail::default_fpr);
  return {options.layout == Layout::classic
              ? shape_for_rate(capacity, fpr, {0}, 0)
              : shape_for_rate(capacity, fpr, {32, 64}, affordable_overhead),
          capacity, fpr};
}

detail::BloomSize counting_size_for(std::uint64_t capacity, double fpr) {
  return {
      shape_for_rate(capacity, fpr, {kernels::bloom_lane_counters}, affordable_counting_overhead),
      capacity, fpr};
}

Plan plan_of(const BloomShape& shape, Arguments arguments, const Guarantee& guarantee) {
  const std::uint64_t keys = guarantee.capacity.value_or(0);
  return {
      .arguments = std::move(arguments),
      .shape = {{"layout", detail::name_of(shape.blocked() ? Layout::blocked : Layout::classic)},
                {shape.counting() ? "counters" : "bits", shape.bits},
                {"probes", std::uint64_t{shape.probes}},
                {"capacity", keys},
                {"fpr", guarantee.error},
                {"expected_fpr", expected_fpr(shape, keys)}},
      .guarantee = guarantee,
      .bytes = shape.lines() * 64,
      .cache_lines = lines_per_key(shape),
      .textbook_bytes =
          (shape.counting() ? 4 : 1) * detail::classic_bloom_bytes(keys, guarantee.error)};
}

std::optional<BloomShape> shape_of(std::uint64_t bits, std::uint64_t probes,
                                   std::uint32_t lane_bits) {
  if (bits == 0 || bits > max_bits || probes == 0 || probes > bloom_max_probes) return {};
  BloomShape shape{
      .bits = bits, .probes = static_cast<std::uint32_t>(probes), .lane_bits = lane_bits};
  if (lane_bits == 0) return shape;
  if ((lane_bits != 32 && lane_bits != 64 && lane_bits != kernels::bloom_lane_counters) ||
      probes % bloom_block_probes != 0)
    return {};
  const std::uint64_t blocks = bits / (probes * lane_bits);
  if (blocks * probes * lane_bits != bits || blocks >> 32 != 0) return {};
  if (shape.lines() > max_bits / 512) return {};
  shape.segments = shape.probes / bloom_block_probes;
  shape.segment_blocks = static_cast<std::uint32_t>(blocks);
  return shape;
}

// One filter's rate scatters around the expected rate. Room for sqrt(keys) more covers that.
bool holds(const BloomShape& shape, std::uint64_t keys, double fpr) {
  const auto headroom = static_cast<std::uint64_t>(std::sqrt(static_cast<double>(keys)));
  return expected_fpr(shape, keys + headroom) <= fpr;
}

std::uint64_t capacity_of(const BloomShape& shape, double fpr) {
  return first_passing(1, max_bits, [&](std::uint64_t keys) { return !holds(shape, keys, fpr); }) -
         1;
}

}  // namespace sketchline::bloom
