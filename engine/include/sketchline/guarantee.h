// What a sketch of some size promises, and what a plan for one says.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "sketchline/kind.h"

namespace sketchline {

/// What a sketch promises about one answer.
struct Guarantee {
  /// Which way the error points, and what it is a share of.
  enum class Measure : std::uint8_t {
    false_positives,  ///< The share of absent keys that read as present.
    over_count,       ///< Never too low; too high by a share of the total weight.
    distinct_count,   ///< Either way, by a share of the true count.
    value,            ///< Either way, by a share of the true value.
    rank,             ///< Either way, by a share of all the values. It is not proved.
    sample_share,     ///< Either way, by a share of all the rows, if they have no weights.
  };

  Measure measure;
  double error;
  /// The chance that one answer is further off.
  double risk = 0;
  /// The number of different keys up to which it holds, if there is one.
  std::optional<std::uint64_t> capacity = {};
};

struct PlanOptions {
  /// The error to meet, in the kind's own `Guarantee::Measure`, in place of its parameters of size.
  std::optional<double> error = {};
  /// A budget. The plan has the least error that fits or, for a filter without a capacity, the most
  /// keys. If the size is already settled, it is only checked.
  std::optional<std::uint64_t> bytes = {};
  /// Makes `delta`, `fpr` or `confidence` hold for this many answers at once.
  std::uint64_t queries = 1;
  /// For the kinds whose bound may fail. It is 1 - `delta` for Count-Min.
  double confidence = default_confidence;
  /// The different keys that are expected. A filter's default is its capacity.
  std::optional<std::uint64_t> keys = {};
  /// The mean length of a key that is text; 0 for numbers.
  std::uint64_t key_bytes = 0;
};

struct Plan {
  /// These make the sketch, through `AnySketch`.
  Arguments arguments;
  /// The shape that they give.
  std::vector<Property> shape;
  Guarantee guarantee;
  /// For a sketch that grows, about what it grows to.
  std::size_t bytes;
  /// How many a typical add touches.
  std::size_t cache_lines;
  /// What the usual formula gives for the same error, with no regard for speed.
  double textbook_bytes;
  /// What each different key takes in a tightly packed, exact hash table.
  double exact_bytes_per_key = 0;
  /// That table's size, if the number of keys is known.
  std::optional<double> exact_bytes = {};
};

}  // namespace sketchline
