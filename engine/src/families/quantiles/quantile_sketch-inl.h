// The driver between a batch of numbers and a quantile sketch, and the exact facts about them.
// Each kind instantiates it in its own file, so that a program links only its own.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/base/statistics.h"
#include "core/keys/chunks.h"
#include "core/keys/rows.h"
#include "core/keys/weights.h"
#include "sketchline/quantile_sketch.h"

namespace sketchline {
using detail::fail;
using detail::ValueStats;
using kernels::Values;

constexpr std::size_t chunk_size = 256;

inline void note(ValueStats& stats, double least, double most, std::uint64_t weight) {
  // Adding zero turns a negative zero into the other, so that their order cannot matter.
  stats.least = std::min(stats.least, least + 0.0);
  stats.most = std::max(stats.most, most + 0.0);
  stats.count += weight;
}

inline bool are_doubles(const Keys& values) {
  return values.column().layout == detail::KeyColumn::Layout::numbers &&
         values.column().number_type == kernels::NumberType::f64;
}

/// For a chunk of rows that has been counted.
inline void cover(ValueStats& stats, const Keys& values, const std::uint64_t* weights) {
  const detail::KeyColumn& column = values.column();
  if (column.layout == detail::KeyColumn::Layout::numbers && column.validity == nullptr &&
      weights == nullptr) {
    return detail::with_numbers(column, [&](const auto* rows) {
      const auto [least, most] = std::ranges::minmax(std::span(rows, values.size()));
      stats.cover(kernels::Number::of(least));
      stats.cover(kernels::Number::of(most));
    });
  }
  detail::Scratch<Key> rows;
  detail::read_keys(values, 0, {rows.data(), values.size()});
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!values.is_null(i) && (weights == nullptr || weights[i] != 0) &&
        stats.may_miss(rows[i].number().as_double()))
      stats.cover(rows[i].number());
  }
}

inline void require_values(const ValueStats& stats) {
  if (stats.count == 0) fail(ErrorCode::invalid_argument, "the sketch has no values");
}

template <class Self>
void QuantileSketch<Self>::add_one(double value, std::uint64_t weight) {
  detail::require_room(stats_.count + stats_.nans, weight);
  if (std::isnan(value)) {
    stats_.nans += weight;
  } else if (weight != 0) {
    static_cast<Self&>(*this).take_one(value, weight);
    note(stats_, value, value, weight);
  }
  this->record({.numbers = true});
}

template <class Self>
void QuantileSketch<Self>::add_key(const KeyRef& key, std::uint64_t weight) {
  if (!key.is_number()) detail::require_numbers(std::span(&key, 1));
  const double nearest = key.number().as_double();
  add_one(nearest, weight);
  if (stats_.may_miss(nearest) && weight != 0) [[unlikely]]
    stats_.cover(key.number());
}

template <class Self>
void QuantileSketch<Self>::add_batch(const Keys& values, const std::uint64_t* weights) {
  detail::require_numbers(values);
  detail::total_weight(values, weights, ~(stats_.count + stats_.nans));
  this->begin_batch(values);
  if (!values.kinds().numbers) return;
  for (std::size_t first = 0; first < values.size(); first += chunk_size) {
    const std::uint64_t* const rest = weights != nullptr ? weights + first : nullptr;
    const kernels::Extremes added = add_chunk(values, first, rest);
    if ((stats_.may_miss(added.least) || stats_.may_miss(added.most)) && !are_doubles(values))
      cover(stats_, values.slice(first, chunk_size), rest);
  }
}

template <class Self>
kernels::Extremes QuantileSketch<Self>::add_chunk(const Keys& values, std::size_t first,
                                                  const std::uint64_t* weights) {
  const std::size_t size = std::min(chunk_size, values.size() - first);
  detail::Scratch<double> kept;
  detail::Scratch<std::uint64_t> kept_weights;
  if (!are_doubles(values)) detail::read_values(values, first, {kept.data(), size});
  Values chunk(are_doubles(values) ? values.column().at<double>(first) : kept.data(), size);
  if (values.column().validity != nullptr) {
    detail::RowList list;
    std::size_t count = 0;
    for (const std::size_t row : list.present(values, first, size)) {
      if (weights != nullptr) kept_weights[count] = weights[row];
      kept[count++] = chunk[row];
    }
    if (count == 0) return {};
    chunk = {kept.data(), count};
    if (weights != nullptr) weights = kept_weights.data();
  }
  if (weights == nullptr) {
    const kernels::Extremes extremes =
        this->backend().select(kernels::quantile_kernels).extremes(chunk);
    if (!extremes.has_nan) {
      feed(chunk, nullptr, &extremes);
      return extremes;
    }
  }

  std::size_t count = 0;
  for (std::size_t i = 0; i < chunk.size(); ++i) {
    const std::uint64_t weight = weights != nullptr ? weights[i] : 1;
    const bool is_nan = std::isnan(chunk[i]);
    stats_.nans += is_nan ? weight : 0;
    kept[count] = chunk[i];
    kept_weights[count] = weight;
    count += !is_nan && weight != 0 ? 1 : 0;
  }
  feed({kept.data(), count}, weights != nullptr ? kept_weights.data() : nullptr, nullptr);
  return {stats_.least, stats_.most, false};
}

// The stats follows each piece, so that it stays true if a later piece finds no memory.
template <class Self>
void QuantileSketch<Self>::feed(Values values, const std::uint64_t* weights,
                                const kernels::Extremes* known) {
  for (std::size_t done = 0, taken = 0; done < values.size(); done += taken) {
    const std::uint64_t* const rest = weights != nullptr ? weights + done : nullptr;
    taken = static_cast<Self&>(*this).take(values.subspan(done), rest);
    const kernels::Extremes extremes = known != nullptr && taken == values.size()
                                           ? *known
                                           : this->backend()
                                                 .select(kernels::quantile_kernels)
                                                 .extremes(values.subspan(done, taken));
    note(stats_, extremes.least, extremes.most, detail::sum_weights(rest, taken));
  }
}

template <class Self>
double QuantileSketch<Self>::min() const {
  require_values(stats_);
  return stats_.least;
}

template <class Self>
double QuantileSketch<Self>::max() const {
  require_values(stats_);
  return stats_.most;
}

template <class Self>
std::uint64_t QuantileSketch<Self>::index_of(double q) const {
  if (!(q >= 0 && q <= 1))
    fail(ErrorCode::invalid_argument, "a quantile must be from 0 to 1, not ", q);
  require_values(stats_);
  return detail::quantile_index(q, stats_.count);
}

template <class Self>
void QuantileSketch<Self>::require_rankable(double value) const {
  if (std::isnan(value)) fail(ErrorCode::invalid_argument, "NaN has no rank");
  require_values(stats_);
}

template <class Self>
ValueStats QuantileSketch<Self>::stats_with(const Self& other) const {
  const ValueStats& theirs = static_cast<const QuantileSketch&>(other).stats_;
  detail::require_room(stats_.count + stats_.nans, theirs.count + theirs.nans);
  ValueStats both = stats_;
  note(both, theirs.least, theirs.most, theirs.count);
  both.nans += theirs.nans;
  return both;
}

template <class Self>
std::vector<Property> QuantileSketch<Self>::with_stats(std::vector<Property> properties) const {
  properties.insert(properties.end(), {{"count", stats_.count}, {"nan_count", stats_.nans}});
  if (stats_.count != 0)
    properties.insert(properties.end(), {{"min", stats_.least}, {"max", stats_.most}});
  return properties;
}

}  // namespace sketchline
