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
  const detail::KeyColumn& column = values.column();
  const bool are_doubles = column.layout == detail::KeyColumn::Layout::numbers &&
                           column.number_type == kernels::NumberType::f64;
  detail::Scratch<double> kept;
  detail::Scratch<std::uint64_t> kept_weights;
  for (std::size_t first = 0; first < values.size(); first += chunk_size) {
    const std::size_t size = std::min(chunk_size, values.size() - first);
    if (!are_doubles) detail::read_values(values, first, {kept.data(), size});
    Values chunk(are_doubles ? column.at<double>(first) : kept.data(), size);
    const std::uint64_t* chunk_weights = weights != nullptr ? weights + first : nullptr;
    if (column.validity != nullptr) {
      detail::RowList list;
      std::size_t count = 0;
      for (const std::size_t row : list.present(values, first, size)) {
        if (chunk_weights != nullptr) kept_weights[count] = chunk_weights[row];
        kept[count++] = chunk[row];
      }
      if (count == 0) continue;
      chunk = {kept.data(), count};
      if (weights != nullptr) chunk_weights = kept_weights.data();
    }
    if (weights == nullptr) {
      const kernels::Extremes extremes = this->backend()->quantiles.extremes(chunk);
      if (!extremes.has_nan) {
        feed(chunk, nullptr, &extremes);
        continue;
      }
    }
    std::size_t count = 0;
    for (std::size_t i = 0; i < chunk.size(); ++i) {
      const std::uint64_t weight = weights != nullptr ? chunk_weights[i] : 1;
      const bool is_nan = std::isnan(chunk[i]);
      tally_.nans += is_nan ? weight : 0;
      kept[count] = chunk[i];
      kept_weights[count] = weight;
      count += !is_nan && weight != 0 ? 1 : 0;
    }
    feed({kept.data(), count}, weights != nullptr ? kept_weights.data() : nullptr, nullptr);
  }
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
