// How a sketch stands now.
#pragma once

#include <optional>

namespace sketchline {

/// Each is absent where it means nothing for the sketch.
struct Health {
  /// The share of its bits, counters or slots that are in use.
  std::optional<double> fill = {};
  /// For a filter: about how many different keys it holds, the rate that it was sized for, and the
  /// rate that its present state gives.
  std::optional<double> keys = {};
  std::optional<double> fpr = {};
  std::optional<double> current_fpr = {};
  /// The most that a count may be off now, in counts. Count-Min's holds at its own `delta`.
  std::optional<double> error_bound = {};
  /// Whether it holds more keys than it was sized for, with `near_certainty`.
  std::optional<bool> over_capacity = {};
};

}  // namespace sketchline
