// Exact answers about all of a stream, from counts that may hold only a share of its keys. Each
// has one entry for each of their groups.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "audit/exact_counts.h"

namespace sketchline::audit {

std::vector<std::uint64_t> count_distinct(const ExactCounts& exact);

struct Step {
  double value;
  /// The weight up to and with this value.
  std::uint64_t reach;
};
using Steps = std::vector<Step>;

/// The sorted values. They are exact at the quantiles; elsewhere, a light run of values that the
/// counts lack may count as the next one that they have.
std::vector<Steps> sort_values(const ExactCounts& exact, std::span<const double> quantiles);

/// The step that holds quantile `q`.
Steps::const_iterator step_at(const Steps& steps, double q);

}  // namespace sketchline::audit
