// ExaLogLog's registers, read by maximum likelihood.
//
// The four ranks with z trailing zeros make level z. A register's keys hit each of them as a
// Poisson process with the rate x / 2^(z + 3), where x is the keys per register.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "families/distinct/distinct_counter-inl.h"

namespace sketchline {
namespace distinct {
namespace {

using kernels::exaloglog_flag_bits;
using kernels::exaloglog_flags;
using kernels::exaloglog_max_zeros;

constexpr std::size_t level_count = 64;
/// The 25 ranks that a register knows about span this many levels.
constexpr unsigned window_levels = 7;

/// The relative bias times the number of registers, by the paper's formula for t = 2 and d = 24.
constexpr double bias_factor = 0.091;

/// The chance that a hash in a register has one given rank of this level.
double rank_chance(std::size_t level, unsigned precision) {
  return std::ldexp(
      1.0, -static_cast<int>(std::min<std::size_t>(level + 1, exaloglog_max_zeros(precision)) + 2));
}

/// What the registers say: how many ranks of each level were seen, and the total chance of the
/// ranks that certainly were not.
struct Evidence {
  std::array<std::uint64_t, level_count> seen{};
  double unseen_chance = 0;
};

/// Sums over the registers whose highest rank is in one level.
struct LevelTally {
  std::uint32_t registers = 0;
  std::uint32_t quarters = 0;
  /// Seen ranks in the levels of the window, from the lowest up.
  std::array<std::uint32_t, window_levels + 1> seen{};
};

Evidence gather(std::span<const std::uint32_t> registers, unsigned precision) {
  std::array<LevelTally, level_count> tallies{};
  Evidence evidence;
  for (const std::uint32_t state : registers) {
    if (state == 0) {
      evidence.unseen_chance += 1;
      continue;
    }
    const unsigned rank = (state >> exaloglog_flag_bits) - 1;
    // Shifted so that each level of the window is one nibble, whose bits are then counted.
    std::uint32_t seen = ((state & exaloglog_flags) | (exaloglog_flags + 1)) << (rank % 4);
    seen -= seen >> 1 & 0x55555555;
    seen = (seen & 0x33333333) + (seen >> 2 & 0x33333333);
    LevelTally& tally = tallies[rank / 4];
    tally.registers += 1;
    tally.quarters += rank % 4;
    for (unsigned nibble = 0; nibble < tally.seen.size(); ++nibble)
      tally.seen[nibble] += seen >> (4 * nibble) & 15;
  }

  for (std::size_t top = 0; top < level_count; ++top) {
    const LevelTally& tally = tallies[top];
    if (tally.registers == 0) continue;
    if (top < exaloglog_max_zeros(precision))
      evidence.unseen_chance += 4.0 * tally.registers * rank_chance(top, precision);
    for (std::size_t below = 0; below < window_levels && below <= top; ++below) {
      const std::uint32_t seen = tally.seen[window_levels - 1 - below];
      const std::uint32_t known =
          4 * tally.registers - (below == window_levels - 1 ? tally.quarters : 0);
      evidence.seen[top - below] += seen;
      evidence.unseen_chance += (known - seen) * rank_chance(top - below, precision);
    }
  }
  return evidence;
}

/// The keys per register at which the likelihood peaks. Its slope falls as they rise.
double most_likely_load(const Evidence& evidence, unsigned precision) {
  double low = -32;
  double high = 64;
  for (int step = 0; step < 40; ++step) {
    const double middle = (low + high) / 2;
    const double load = std::exp2(middle);
    double slope = -evidence.unseen_chance;
    for (std::size_t level = 0; level < level_count; ++level) {
      if (evidence.seen[level] == 0) continue;
      const double chance = rank_chance(level, precision);
      slope += static_cast<double>(evidence.seen[level]) * chance /
               std::expm1(std::min(load * chance, 700.0));
    }
    (slope > 0 ? low : high) = middle;
  }
  return std::exp2(high);
}

}  // namespace

using Exa = Registers<ExaLogLog>;

/// ln 2 / (4 zeta(2, 1 + 2^-6 / (2^(1/4) - 1))).
template <>
double Exa::variance_factor() {
  return 0.1182;
}

template <>
void Exa::add(Backend backend, Register* table, unsigned precision, unsigned floor,
              kernels::Hashes hashes) {
  backend.select(kernels::exaloglog_kernels).add(table, precision, floor, hashes);
}

template <>
void Exa::merge(Backend backend, Table table, const Register* other) {
  backend.select(kernels::exaloglog_kernels).merge(table, other);
}

template <>
unsigned Exa::floor(Backend backend, View table) {
  const unsigned smallest = backend.select(kernels::exaloglog_kernels).smallest(table);
  return smallest > exaloglog_flag_bits ? (smallest - exaloglog_flag_bits - 1) / 4 : 0;
}

template <>
Reading Exa::read(Backend /*backend*/, View table, unsigned precision) {
  const Evidence evidence = gather(table, precision);
  double certain = 0;
  for (const std::uint64_t seen : evidence.seen) certain += static_cast<double>(seen);
  if (certain == 0) return {0, 0};
  const double estimate =
      most_likely_load(evidence, precision) * (static_cast<double>(table.size()) - bias_factor);
  return {std::clamp(estimate, certain, 0x1p64), certain};
}

template <>
std::uint64_t* Exa::hashes_of(Register state, std::uint64_t index, unsigned precision,
                              std::uint64_t* out) {
  if (state == 0) return out;
  for (std::uint32_t seen = (state & exaloglog_flags) | (exaloglog_flags + 1); seen != 0;
       seen &= seen - 1) {
    const unsigned rank =
        (state >> exaloglog_flag_bits) + std::countr_zero(seen) - exaloglog_flag_bits - 1;
    *out++ = hash_with(std::uint64_t{rank % 4} << precision | index, precision + 2, rank / 4);
  }
  return out;
}

template <>
std::size_t Exa::stored_bytes(std::size_t registers) {
  return registers * sizeof(Register);
}

template <>
void Exa::store(View table, std::byte* out) {
  std::memcpy(out, table.data(), table.size_bytes());
}

template <>
bool Exa::restore(const std::byte* in, Table table, unsigned precision) {
  std::memcpy(table.data(), in, table.size_bytes());
  return std::ranges::all_of(table, [&](Register state) {
    const unsigned rank = state >> exaloglog_flag_bits;
    const std::uint32_t below_rank_1 =
        exaloglog_flags >> (std::clamp(rank, 1U, exaloglog_flag_bits + 1) - 1);
    return rank <= 4 * exaloglog_max_zeros(precision) + 4 && (state & below_rank_1) == 0;
  });
}

}  // namespace distinct

namespace {

using Options = ExaLogLog::Options;
constexpr std::array parameters{
    detail::option<&Options::precision>(
        "precision", "4 to 21; the error is 0.344 / sqrt(2^precision)", Parameter::Role::sets_size),
    distinct::dense_option<Options>,
};

}  // namespace

constinit const Kind ExaLogLog::description = detail::describe<ExaLogLog, decode, plan_sketch>({
    .name = "exaloglog",
    .class_name = "ExaLogLog",
    .summary = "how many different keys were seen? 42% smaller than hll for the same error",
    .parameters = parameters,
});

ExaLogLog::ExaLogLog() : ExaLogLog(Options{}) {}

ExaLogLog::ExaLogLog(const Options& options)
    : DistinctCounter(options.precision, options.dense, options.seed,
                      {options.memory, options.backend}) {}

template class DistinctCounter<ExaLogLog>;

}  // namespace sketchline
