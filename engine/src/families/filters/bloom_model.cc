#include "families/filters/bloom_model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/base/statistics.h"

namespace sketchline::bloom {
namespace {

using kernels::BloomShape;

/// 1 - (1 - chance)^tries, without the cancellation that loses a small result.
double at_least_once(double chance, std::uint64_t tries) {
  double result = 0;
  for (; tries != 0; tries /= 2, chance *= 2 - chance) {
    if (tries % 2 != 0) result += chance * (1 - result);
  }
  return result;
}

double power(double base, std::uint32_t exponent) {
  double result = 1;
  while (exponent-- != 0) result *= base;
  return result;
}

/// The chance that an absent key passes its block in one segment: the mean, over the binomial
/// number of keys in that block, of the chance that all eight of its bits are set.
double block_fpr(const BloomShape& shape, std::uint64_t keys) {
  const std::uint64_t blocks = shape.segment_blocks;
  const double bit_chance = 1.0 / shape.lane_bits;
  const std::uint64_t typical = keys / blocks;
  if (typical > 4096) return 1;
  const double typical_fill = at_least_once(bit_chance, typical);
  const auto passes = [](double fill) { return power(fill, kernels::bloom_block_probes); };
  if (blocks == 1) return passes(typical_fill);

  // Chances relative to the typical load's, so that nothing underflows; their sum normalises them.
  const auto step_up = [&](std::uint64_t load) {
    return static_cast<double>(keys - load) /
           (static_cast<double>(load + 1) * static_cast<double>(blocks - 1));
  };
  double total = 1;
  double passing = passes(typical_fill);
  double chance = 1;
  double fill = typical_fill;
  for (std::uint64_t load = typical; load < keys && chance > 1e-12 * passing; ++load) {
    chance *= step_up(load);
    fill += bit_chance * (1 - fill);
    total += chance;
    passing += chance * passes(fill);
  }
  chance = 1;
  for (std::uint64_t load = typical; load > 0 && chance > 1e-12; --load) {
    chance /= step_up(load - 1);
    total += chance;
    passing += chance * passes(at_least_once(bit_chance, load - 1));
  }
  return passing / total;
}

/// Set bits are negatively associated, so d given bits are all set with a chance of at most fill^d.
/// The usual fill^probes is too low, because a key's probes may take fewer different bits.
double classic_fpr(const BloomShape& shape, std::uint64_t keys) {
  const auto bits = static_cast<double>(shape.bits);
  const double fill = at_least_once(at_least_once(1 / bits, shape.probes), keys);
  std::array<double, kernels::bloom_max_probes + 1> passing_with{1};  // By different bits so far.
  for (std::uint32_t probe = 1; probe <= shape.probes; ++probe) {
    for (std::uint32_t different = probe; different > 0; --different) {
      passing_with[different] = passing_with[different] * different / bits +
                                passing_with[different - 1] * (1 - (different - 1) / bits) * fill;
    }
    passing_with[0] = 0;
  }
  double passing = 0;
  for (const double part : passing_with) passing += part;
  return passing;
}

/// The bits that a probe chooses among, and the probes that each key makes among those bits.
struct Field {
  double bits;
  double probes;
};

Field field_of(const BloomShape& shape) {
  if (shape.blocked()) return {static_cast<double>(shape.lane_bits) * shape.segment_blocks, 1};
  return {static_cast<double>(shape.bits), static_cast<double>(shape.probes)};
}

double keys_for_clear_bits(const BloomShape& shape, double clear_bits) {
  const auto bits = static_cast<double>(shape.bits);
  if (clear_bits >= bits) return 0;
  if (clear_bits <= 0) return std::numeric_limits<double>::infinity();
  const Field field = field_of(shape);
  return std::log(clear_bits / bits) / (field.probes * std::log1p(-1 / field.bits));
}

/// The variance of the number of clear bits, summed over the pairs of bits.
double clear_bits_variance(const BloomShape& shape, double keys) {
  const Field field = field_of(shape);
  const double tries = keys * field.probes;
  const double hit = 1 / field.bits;
  const double clear = std::exp(tries * std::log1p(-hit));
  // The covariance of two bits that one probe, or one key in a block, sets together with this
  // chance.
  const auto covariance = [&](double both) {
    const double excess = (both - hit * hit) / ((1 - hit) * (1 - hit));
    return clear * clear * std::expm1(tries * std::log1p(std::max(excess, -1.0)));
  };
  double per_bit = clear * (1 - clear) + (field.bits - 1) * covariance(0);
  if (shape.blocked()) {
    constexpr double other_lanes = kernels::bloom_block_probes - 1;
    const double lane = shape.lane_bits;
    per_bit += other_lanes * (lane * covariance(hit / lane) + (field.bits - lane) * covariance(0));
  }
  return per_bit > 0 ? per_bit * static_cast<double>(shape.bits) : 0;
}

}  // namespace

double expected_fpr(const BloomShape& shape, std::uint64_t keys) {
  const auto count = static_cast<double>(keys);
  if (!shape.blocked()) return std::min(classic_fpr(shape, keys) + collision_rate(count), 1.0);
  // A pattern comes from 32 bits of the hash, so another key in the block may have the very same.
  const double same_pattern = count / shape.segment_blocks * 0x1p-32;
  return std::min(
      power(block_fpr(shape, keys) + same_pattern, shape.segments) + collision_rate(count), 1.0);
}

double estimate_keys(const BloomShape& shape, std::uint64_t set_bits) {
  // A full filter has no finite estimate; half a clear bit gives the least that it suggests.
  return keys_for_clear_bits(shape, std::max(static_cast<double>(shape.bits - set_bits), 0.5));
}

Bounds bound_keys(const BloomShape& shape, std::uint64_t set_bits, double confidence) {
  if (set_bits == 0) return {0, 0, 0, confidence};
  const double estimate = estimate_keys(shape, set_bits);
  const double z = detail::normal_quantile((1 - confidence) / 2);
  const auto clear = static_cast<double>(shape.bits - set_bits);
  // The second term covers the skew of a count that is nearly 0 or nearly every bit.
  const double margin = z * std::sqrt(clear_bits_variance(shape, estimate)) + z * z / 2;
  return {estimate, std::min(std::floor(keys_for_clear_bits(shape, clear + margin)), estimate),
          std::ceil(keys_for_clear_bits(shape, clear - margin)), confidence};
}

}  // namespace sketchline::bloom
