#include "sketchline/t_digest.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <tuple>

#include "core/sketch/planning.h"
#include "families/quantiles/compressor.h"
#include "families/quantiles/quantile_sketch-inl.h"
#include "families/quantiles/stored_stats.h"

namespace sketchline {
namespace {

using detail::require_sound;
using t_digest::Centroid;
using t_digest::Compressor;

constexpr std::uint64_t min_compression = 10;
constexpr std::uint64_t max_compression = 10'000;
constexpr std::size_t max_units = kernels::max_chunk;
constexpr std::size_t max_weighted = 512;

/// Equal means are ordered too, because sorts differ in what they do with ties.
constexpr auto ascending = [](const Centroid& a, const Centroid& b) {
  return std::tie(a.mean, a.weight, a.pure) < std::tie(b.mean, b.weight, b.pure);
};

/// A point on the curve of values against their indices in sorted order.
struct Knot {
  double index;
  double value;
};

using Options = TDigest::Options;
constexpr std::array parameters{
    detail::option<&Options::compression>("compression", "about the number of centroids",
                                          Parameter::Role::sets_size),
};

// The error is the share of the weight that the largest centroid can hold.
Plan plan_sketch(Arguments arguments, const PlanOptions& options) {
  constexpr double half_pi = std::numbers::pi / 2;
  constexpr std::uint64_t tail_centroids = 150;
  detail::size_for_error(
      arguments, "compression", options, TDigest::Options().compression, max_compression,
      [&](double error) { return std::max<double>(half_pi / error, min_compression); });
  const std::uint64_t compression = TDigest(detail::options_of<TDigest>(arguments)).compression();
  return {.arguments = std::move(arguments),
          .shape = {{"compression", compression}},
          .guarantee = {Guarantee::Measure::rank, half_pi / static_cast<double>(compression)},
          .bytes =
              2 * std::bit_ceil(compression + compression / 4 + tail_centroids) * sizeof(Centroid) +
              max_units * sizeof(double),
          .cache_lines = 1,
          .textbook_bytes = 16 * static_cast<double>(compression)};
}

}  // namespace

constinit const Kind TDigest::description = detail::describe<TDigest, decode, plan_sketch>({
    .name = "t-digest",
    .class_name = "TDigest",
    .summary = "quantiles of numbers, with a small but unproved error in rank",
    .parameters = parameters,
});

TDigest::TDigest() : TDigest(Options{}) {}

TDigest::TDigest(const Options& options)
    : QuantileSketch(options.backend),
      centroids_(options.memory),
      spare_(options.memory),
      units_(options.memory),
      weighted_(options.memory),
      compression_(static_cast<std::uint32_t>(detail::require_within(
          "compression", options.compression, min_compression, max_compression))) {}

std::unique_ptr<Sketch> TDigest::empty_copy(std::pmr::memory_resource* memory) const {
  return std::make_unique<TDigest>(Options{compression_, seed(), memory, backend()});
}

inline bool TDigest::put_waiting(double value, std::uint64_t weight, bool may_grow) {
  value += 0.0;  // Turns a negative zero into the other.
  const auto put = [may_grow](auto& list, auto item) {
    if (!may_grow && list.size() == list.capacity()) return false;
    list.push_back(item);
    return true;
  };
  return weight == 1 && std::isfinite(value) ? put(units_, value)
                                             : put(weighted_, Centroid{value, weight, true});
}

bool TDigest::must_absorb() const noexcept {
  return units_.size() == max_units || weighted_.size() == max_weighted;
}

void TDigest::take_one(double value, std::uint64_t weight) {
  if (must_absorb()) absorb_waiting();
  put_waiting(value, weight, true);
}

std::size_t TDigest::take(kernels::Values values, const std::uint64_t* weights) {
  const auto weight = [weights](std::size_t i) { return weights != nullptr ? weights[i] : 1; };
  take_one(values[0], weight(0));
  std::size_t taken = 1;
  while (taken < values.size() && !must_absorb() &&
         put_waiting(values[taken], weight(taken), false))
    ++taken;
  return taken;
}

template <class Emit>
void TDigest::for_each_centroid(Emit emit) const {
  if (units_.empty() && weighted_.empty()) {
    for (const Centroid& centroid : centroids_) emit(centroid);
    return;
  }
  std::array<double, max_units> sorted_units;
  backend().select(kernels::quantile_kernels).sort(units_, sorted_units.data());
  kernels::Values units(sorted_units.data(), units_.size());
  std::array<Centroid, max_weighted> sorted_weighted;
  std::sort(sorted_weighted.data(),
            std::copy(weighted_.begin(), weighted_.end(), sorted_weighted.data()), ascending);
  std::span<const Centroid> fresh(sorted_weighted.data(), weighted_.size());

  Compressor compressor(stats_, compression_, emit);
  for (std::span<const Centroid> old = centroids_; !old.empty() || !fresh.empty();) {
    auto& next =
        fresh.empty() || (!old.empty() && old.front().mean <= fresh.front().mean) ? old : fresh;
    units = units.subspan(compressor.add_below(units, next.front().mean));
    compressor.add(next.front());
    next = next.subspan(1);
  }
  compressor.add_below(units, std::numeric_limits<double>::infinity());
  compressor.finish();
}

void TDigest::absorb_waiting() {
  spare_.clear();
  for_each_centroid([this](const Centroid& centroid) { spare_.push_back(centroid); });
  centroids_.swap(spare_);
  units_.clear();
  weighted_.clear();
}

template <class Visit>
void TDigest::for_each_knot(Visit visit) const {
  std::uint64_t passed = 0;
  visit(Knot{0, stats_.least});
  for_each_centroid([&](const Centroid& centroid) {
    const auto first = static_cast<double>(passed);
    const auto last = static_cast<double>((passed += centroid.weight) - 1);
    visit(Knot{centroid.pure ? first : (first + last) / 2, centroid.mean});
    if (centroid.pure) visit(Knot{last, centroid.mean});
  });
  visit(Knot{static_cast<double>(passed - 1), stats_.most});
}

double TDigest::quantile(double q) const {
  const auto index = static_cast<double>(index_of(q));
  if (index == 0) return min();
  Knot before{};
  Knot after{-1, 0};
  for_each_knot([&](Knot knot) {
    if (knot.index <= index) before = knot;
    if (knot.index > index && after.index < 0) after = knot;
  });
  if (before.index == index || std::isinf(after.value)) return before.value;
  if (std::isinf(before.value)) return after.value;
  const double share = (index - before.index) / (after.index - before.index);
  return std::clamp(std::lerp(before.value, after.value, share), before.value, after.value);
}

double TDigest::rank(double value) const {
  require_rankable(value);
  if (value < min()) return 0;
  if (value >= max()) return 1;
  Knot before{};
  Knot after{-1, 0};
  for_each_knot([&](Knot knot) {
    if (knot.value <= value) before = knot;
    if (knot.value > value && after.index < 0) after = knot;
  });
  // Halves, because the gap between two values may overflow.
  const double share = (value / 2 - before.value / 2) / (after.value / 2 - before.value / 2);
  const double index =
      before.index + (std::isfinite(share) ? share * (after.index - before.index) : 0);
  return (std::min(std::floor(index), std::max(std::ceil(after.index) - 1, 0.0)) + 1) /
         static_cast<double>(total());
}

void TDigest::merge_state(const Sketch& same_kind) {
  const TDigest& other = as_self(same_kind);
  const detail::ValueStats stats = stats_with(other);
  const std::uint32_t compression = std::min(compression_, other.compression_);
  std::vector<Centroid> all;
  const auto collect = [&](const Centroid& centroid) { all.push_back(centroid); };
  for_each_centroid(collect);
  other.for_each_centroid(collect);
  std::sort(all.begin(), all.end(), ascending);

  spare_.clear();
  Compressor compressor(stats, compression,
                        [this](const Centroid& centroid) { spare_.push_back(centroid); });
  for (const Centroid& centroid : all) compressor.add(centroid);
  compressor.finish();
  clear_state();
  centroids_.swap(spare_);
  stats_ = stats;
  compression_ = compression;
}

void TDigest::clear_state() noexcept {
  centroids_.clear();
  units_.clear();
  weighted_.clear();
  stats_ = {};
}

std::size_t TDigest::peak_bytes() const noexcept {
  return (std::size_t{8} * compression_ + 4096) * sizeof(Centroid);
}

std::vector<Property> TDigest::properties() const {
  return with_stats({{"compression", compression()}});
}

void TDigest::encode(detail::Encoder& out) const {
  out.put(compression_);
  put_stats(out.state(), stats_);
  for_each_centroid([&](const Centroid& centroid) {
    out.state().put(centroid.mean);
    out.state().put(centroid.weight);
    out.state().put(centroid.pure);
  });
}

std::unique_ptr<Sketch> TDigest::decode(detail::Decoder& in) {
  const auto compression = in.get<std::uint32_t>();
  require_sound(compression >= min_compression && compression <= max_compression,
                "its compression is impossible");
  auto sketch = std::make_unique<TDigest>(
      Options{compression, default_seed, in.runtime().memory, in.runtime().backend});
  detail::ByteReader state(in.state());
  sketch->stats_ = get_stats(state);
  std::uint64_t left = sketch->total();
  for (double previous = sketch->stats_.least; !state.at_end();) {
    const Centroid centroid{state.get<double>(), get_weight(state, left), state.get_flag()};
    require_sound(centroid.mean >= previous && centroid.mean <= sketch->stats_.most &&
                      (centroid.pure || std::isfinite(centroid.mean)),
                  "a centroid is impossible or out of order");
    previous = centroid.mean;
    sketch->centroids_.push_back(centroid);
  }
  require_sound(left == 0, "its counts do not add up");
  return sketch;
}

template class QuantileSketch<TDigest>;

}  // namespace sketchline
