// The driver between a batch of numbers and a quantile sketch, and the exact facts about them.
#include "sketchline/quantile_sketch.h"

#include <algorithm>
#include <cmath>

#include "core/statistics.h"
#include "keys/chunks.h"
#include "keys/rows.h"
#include "keys/weights.h"
#include "sketchline/dd_sketch.h"
#include "sketchline/t_digest.h"

namespace sketchline {
namespace {

using detail::fail;
using detail::Tally;
using kernels::Values;

constexpr std::size_t chunk_size = 256;

void note(Tally& tally, double least, double most, std::uint64_t weight) {
  // Adding zero turns a negative zero into the other, so that their order cannot matter.
  tally.least = std::min(tally.least, least + 0.0);
  tally.most = std::max(tally.most, most + 0.0);
  tally.count += weight;
}

bool are_doubles(const Keys& values) {
  return values.column().layout == detail::KeyColumn::Layout::numbers &&
         values.column().number_type == kernels::NumberType::f64;
}

/// For a chunk of rows that has been counted.
void cover(Tally& tally, const Keys& values, const std::uint64_t* weights) {
  const detail::KeyColumn& column = values.column();
  if (column.layout == detail::KeyColumn::Layout::numbers && column.validity == nullptr &&
      weights == nullptr) {
    return detail::with_numbers(column, [&](const auto* rows) {
      const auto [least, most] = std::ranges::minmax(std::span(rows, values.size()));
      tally.cover(kernels::Number::of(least));
      tally.cover(kernels::Number::of(most));
    });
  }
  detail::Scratch<Key> rows;
  detail::read_keys(values, 0, {rows.data(), values.size()});
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!values.is_null(i) && (weights == nullptr || weights[i] != 0) &&
        tally.may_miss(rows[i].number().as_double()))
      tally.cover(rows[i].number());
  }
}

void require_numbers(const Keys& values) {
  detail::require_originals(values);
  if (const KeyKinds kinds = values.kinds(); kinds.strings || kinds.hashes) {
    fail(ErrorCode::incompatible, "quantiles need numbers, not ", to_string(kinds));
  }
}

void require_values(const Tally& tally) {
  if (tally.count == 0) fail(ErrorCode::invalid_argument, "the sketch has no values");
}

}  // namespace

void Tally::cover(kernels::Number integer) {
  const double nearest = integer.as_double();
  const kernels::Number held = kernels::Number::of(nearest);
  if (held == integer || integer.domain == kernels::Number::Domain::real) return;
  // Only 2^64 leaves the domain. Within either, the bits ascend with the value.
  if (held.domain != integer.domain || held.bits > integer.bits) {
    least = std::min(least, std::nextafter(nearest, -HUGE_VAL));
  } else {
    most = std::max(most, std::nextafter(nearest, HUGE_VAL));
  }
}

template <class Self>
void QuantileSketch<Self>::add(const Keys& values, Weights weights) {
  add_batch(values, detail::one_for_each(values, weights));
}

template <class Self>
void QuantileSketch<Self>::add_one(double value, std::uint64_t weight) {
  detail::require_room(tally_.count + tally_.nans, weight);
  if (std::isnan(value)) {
    tally_.nans += weight;
  } else if (weight != 0) {
    static_cast<Self&>(*this).take_one(value, weight);
    note(tally_, value, value, weight);
  }
  this->record({.numbers = true});
}

template <class Self>
void QuantileSketch<Self>::add_key(const KeyRef& key, std::uint64_t weight) {
  if (!key.is_number()) require_numbers(std::span(&key, 1));
  const double nearest = key.number().as_double();
  add_one(nearest, weight);
  if (tally_.may_miss(nearest) && weight != 0) [[unlikely]]
    tally_.cover(key.number());
}

template <class Self>
detail::Sharing QuantileSketch<Self>::sharing_with(std::size_t copy_bytes) const noexcept {
  return {.copy_bytes = copy_bytes,
          .weight_room = ~(tally_.count + tally_.nans),
          .require_addable = require_numbers};
}

template <class Self>
void QuantileSketch<Self>::add_batch(const Keys& values, const std::uint64_t* weights) {
  require_numbers(values);
  detail::total_weight(values, weights, ~(tally_.count + tally_.nans));
  this->admit(values);
  if (!values.kinds().numbers) return;
  for (std::size_t first = 0; first < values.size(); first += chunk_size) {
    const std::uint64_t* const rest = weights != nullptr ? weights + first : nullptr;
    const kernels::Extremes added = add_chunk(values, first, rest);
    if ((tally_.may_miss(added.least) || tally_.may_miss(added.most)) && !are_doubles(values))
      cover(tally_, values.slice(first, chunk_size), rest);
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
    const kernels::Extremes extremes = this->backend()->quantiles.extremes(chunk);
    if (!extremes.has_nan) {
      feed(chunk, nullptr, &extremes);
      return extremes;
    }
  }

  std::size_t count = 0;
  for (std::size_t i = 0; i < chunk.size(); ++i) {
    const std::uint64_t weight = weights != nullptr ? weights[i] : 1;
    const bool is_nan = std::isnan(chunk[i]);
    tally_.nans += is_nan ? weight : 0;
    kept[count] = chunk[i];
    kept_weights[count] = weight;
    count += !is_nan && weight != 0 ? 1 : 0;
  }
  feed({kept.data(), count}, weights != nullptr ? kept_weights.data() : nullptr, nullptr);
  return {tally_.least, tally_.most, false};
}

// The tally follows each piece, so that it stays true if a later piece finds no memory.
template <class Self>
void QuantileSketch<Self>::feed(Values values, const std::uint64_t* weights,
                                const kernels::Extremes* known) {
  for (std::size_t done = 0, taken = 0; done < values.size(); done += taken) {
    const std::uint64_t* const rest = weights != nullptr ? weights + done : nullptr;
    taken = static_cast<Self&>(*this).take(values.subspan(done), rest);
    const kernels::Extremes extremes =
        known != nullptr && taken == values.size()
            ? *known
            : this->backend()->quantiles.extremes(values.subspan(done, taken));
    note(tally_, extremes.least, extremes.most, detail::sum_weights(rest, taken));
  }
}

template <class Self>
double QuantileSketch<Self>::min() const {
  require_values(tally_);
  return tally_.least;
}

template <class Self>
double QuantileSketch<Self>::max() const {
  require_values(tally_);
  return tally_.most;
}

template <class Self>
std::uint64_t QuantileSketch<Self>::index_of(double q) const {
  if (!(q >= 0 && q <= 1))
    fail(ErrorCode::invalid_argument, "a quantile must be from 0 to 1, not ", q);
  require_values(tally_);
  return detail::quantile_index(q, tally_.count);
}

template <class Self>
void QuantileSketch<Self>::require_rankable(double value) const {
  if (std::isnan(value)) fail(ErrorCode::invalid_argument, "NaN has no rank");
  require_values(tally_);
}

template <class Self>
Tally QuantileSketch<Self>::tally_with(const Self& other) const {
  const Tally& theirs = static_cast<const QuantileSketch&>(other).tally_;
  detail::require_room(tally_.count + tally_.nans, theirs.count + theirs.nans);
  Tally both = tally_;
  note(both, theirs.least, theirs.most, theirs.count);
  both.nans += theirs.nans;
  return both;
}

template <class Self>
std::vector<Property> QuantileSketch<Self>::with_tally(std::vector<Property> properties) const {
  properties.insert(properties.end(), {{"count", tally_.count}, {"nan_count", tally_.nans}});
  if (tally_.count != 0)
    properties.insert(properties.end(), {{"min", tally_.least}, {"max", tally_.most}});
  return properties;
}

template class QuantileSketch<DDSketch>;
template class QuantileSketch<TDigest>;

}  // namespace sketchline
