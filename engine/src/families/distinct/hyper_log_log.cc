// HyperLogLog's registers, read by Ertl's improved estimator: their harmonic mean, in which sigma
// and tau stand for those that are cut off at the bottom and at the top. It needs no switch or
// tables.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numbers>

#include "families/distinct/distinct_counter-inl.h"

namespace sketchline {
namespace distinct {
namespace {

/// The relative variance times the number of registers: 3 ln 2 - 1.
constexpr double full_variance = 3 * std::numbers::ln2 - 1;

constexpr double hash_count = 0x1p64;

/// x + the sum over k from 1 of x^(2^k) 2^(k - 1).
double sigma(double x) {
  double sum = x;
  for (double weight = 1; x * weight > sum * 0x1p-60; weight *= 2) {
    x *= x;
    sum += x * weight;
  }
  return sum;
}

/// (1 - x - the sum over k from 1 of (1 - x^(2^-k))^2 2^-k) / 3.
double tau(double x) {
  if (x == 0 || x == 1) return 0;
  double sum = 1 - x;
  for (int k = 1; k <= 24; ++k) {
    x = std::sqrt(x);
    sum -= std::ldexp((1 - x) * (1 - x), -k);
  }
  return sum / 3;
}

/// The relative bias times the number of registers. It is 1/2 while most are empty, as for linear
/// counting, and the variance factor once none is. The exponent 3/8 between is fitted by
/// simulation.
double bias_factor(double empty_share) {
  const double blend = std::sqrt(std::sqrt(std::sqrt(empty_share * empty_share * empty_share)));
  return full_variance - (full_variance - 0.5) * blend;
}

double sum_of(const decltype(kernels::HllSummary::octaves)& octaves, double sum) {
  for (std::size_t octave = octaves.size(); octave-- != 0;)
    sum += std::ldexp(static_cast<double>(octaves[octave]), -static_cast<int>(8 * octave + 7));
  return sum;
}

double corrected_sum(const kernels::HllSummary& summary, double registers, unsigned top) {
  const double empty = static_cast<double>(summary.empty) / registers;
  const double saturated = static_cast<double>(summary.saturated) / registers;
  if (empty == 1) return INFINITY;
  auto octaves = summary.octaves;
  octaves[0] -= summary.empty * 128;
  octaves[top / 8] -= summary.saturated * (128U >> (top % 8));
  return sum_of(octaves, registers * std::ldexp(tau(1 - saturated), 1 - static_cast<int>(top))) +
         registers * sigma(empty);
}

Reading reading_of(const kernels::HllSummary& summary, unsigned precision, unsigned top) {
  const double registers = std::ldexp(1.0, static_cast<int>(precision));
  const double used = registers - static_cast<double>(summary.empty);
  const double sum = corrected_sum(summary, registers, top);
  if (sum == 0) return {hash_count, used};
  const double estimate =
      registers * (registers - bias_factor(1 - used / registers)) / (2 * std::numbers::ln2 * sum);
  return {std::clamp(estimate, used, hash_count), used};
}

Reading reading_of(const kernels::HllSummary& summary, unsigned precision) {
  return reading_of(summary, precision, kernels::hll_max_rank(precision));
}

/// Spreads each six bytes of a file over eight registers.
void unpack(const void* state, std::size_t first, std::span<std::uint8_t> registers) {
  const char* in = static_cast<const char*>(state) + first / 8 * 6;
  for (std::size_t i = 0; i < registers.size(); i += 8, in += 6) {
    // The two halves overlap, so that neither reads past the six bytes.
    std::uint64_t word = (kernels::load<std::uint32_t>(in, 0) & 0xFFFFFF) |
                         std::uint64_t{kernels::load<std::uint32_t>(in + 2, 0) >> 8} << 32;
    word = (word & 0x00000FFF00000FFF) | (word & 0x00FFF00000FFF000) << 4;
    word = (word & 0x003F003F003F003F) | (word & 0x0FC00FC00FC00FC0) << 2;
    std::memcpy(&registers[i], &word, sizeof word);
  }
}

}  // namespace

Reading read_in_pieces(Backend backend, unsigned precision, const void* source, CopyPiece copy) {
  const std::size_t count = std::size_t{1} << precision;
  alignas(64) std::array<std::uint8_t, 4096> buffer;
  const auto piece = std::span(buffer).first(std::min(count, buffer.size()));
  kernels::HllSummary whole;
  for (std::size_t first = 0; first < count; first += piece.size()) {
    copy(source, first, piece);
    const kernels::HllSummary part =
        backend.select(kernels::hll_kernels).summarise(piece, precision);
    whole.empty += part.empty;
    whole.saturated += part.saturated;
    for (std::size_t i = 0; i < whole.octaves.size(); ++i) whole.octaves[i] += part.octaves[i];
  }
  return reading_of(whole, precision);
}

Reading read_stored(Backend backend, unsigned precision, const std::byte* state) {
  return read_in_pieces(backend, precision, state, unpack);
}

Sums sums_of(const HyperLogLog& counter, unsigned top) {
  const auto ranks = counter.registers();
  const auto precision = static_cast<unsigned>(counter.precision());
  const auto registers = static_cast<double>(ranks.size());
  kernels::HllSummary summary =
      counter.backend().select(kernels::hll_kernels).summarise(ranks, precision);
  if (top != kernels::hll_max_rank(precision)) {
    summary.saturated = static_cast<decltype(summary.saturated)>(std::ranges::count(ranks, top));
  }
  return {sum_of(summary.octaves, 0), corrected_sum(summary, registers, top),
          static_cast<double>(summary.empty), static_cast<double>(summary.saturated) / registers,
          reading_of(summary, precision, top)};
}

using Hll = Registers<HyperLogLog>;

template <>
double Hll::variance_factor() {
  return full_variance;
}

template <>
void Hll::add(Backend backend, Register* table, unsigned precision, unsigned floor,
              kernels::Hashes hashes) {
  backend.select(kernels::hll_kernels).add(table, precision, floor, hashes);
}

template <>
void Hll::merge(Backend backend, Table table, const Register* other) {
  backend.select(kernels::hll_kernels).merge(table, other);
}

template <>
unsigned Hll::floor(Backend backend, View table) {
  return backend.select(kernels::hll_kernels).smallest(table);
}

template <>
Reading Hll::read(Backend backend, View table, unsigned precision) {
  return reading_of(backend.select(kernels::hll_kernels).summarise(table, precision), precision);
}

template <>
std::uint64_t* Hll::hashes_of(Register state, std::uint64_t index, unsigned precision,
                              std::uint64_t* out) {
  if (state != 0) *out++ = hash_with(index, precision, state - 1U);
  return out;
}

// A file holds four registers of six bits in each three bytes.
template <>
std::size_t Hll::stored_bytes(std::size_t registers) {
  return registers / 4 * 3;
}

template <>
void Hll::store(View table, std::byte* out) {
  for (std::size_t i = 0; i < table.size() / 8; ++i, out += 6) {
    auto word = kernels::load<std::uint64_t>(table.data(), i);
    word = (word & 0x003F003F003F003F) | (word & 0x3F003F003F003F00) >> 2;
    word = (word & 0x00000FFF00000FFF) | (word & 0x0FFF00000FFF0000) >> 4;
    word = (word & 0xFFFFFF) | word >> 32 << 24;
    std::memcpy(out, &word, 6);
  }
}

template <>
bool Hll::restore(const std::byte* in, Table table, unsigned precision) {
  unpack(in, 0, table);
  Register highest = 0;
  for (const Register state : table) highest = std::max(highest, state);
  return highest <= kernels::hll_max_rank(precision);
}

}  // namespace distinct

namespace {

using Options = HyperLogLog::Options;
constexpr std::array parameters{
    detail::option<&Options::precision>(
        "precision", "4 to 21; the error is 1.04 / sqrt(2^precision)", Parameter::Role::sets_size),
    distinct::dense_option<Options>,
};

}  // namespace

constinit const Kind HyperLogLog::description = detail::describe<HyperLogLog, decode, plan_sketch>({
    .name = "hll",
    .class_name = "HyperLogLog",
    .summary = "how many different keys were seen?",
    .parameters = parameters,
});

HyperLogLog::HyperLogLog() : HyperLogLog(Options{}) {}

HyperLogLog::HyperLogLog(const Options& options)
    : DistinctCounter(options.precision, options.dense, options.seed,
                      {options.memory, options.backend}) {}

std::size_t HyperLogLog::bytes_for(const Options& options) {
  return dense_bytes<HyperLogLog>(checked_precision(options.precision));
}

void HyperLogLog::prefetch_hashes(Hashes hashes) const noexcept {
  const std::span table = registers();
  if (table.empty()) return;
  for (const std::uint64_t hash : hashes) __builtin_prefetch(&table[hash >> (64 - precision())]);
}

template Bounds distinct::bound_dense<HyperLogLog>(Reading, unsigned, double);
template class DistinctCounter<HyperLogLog>;

}  // namespace sketchline
