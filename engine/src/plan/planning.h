// What the kinds' planners and the audit share.
#pragma once

#include <cmath>
#include <numbers>

#include "core/fail.h"
#include "registry/arguments.h"
#include "sketchline/plan.h"

namespace sketchline::detail {

/// The chance that each of the queries may take.
inline double risk_of_each(const PlanOptions& options, double risk) {
  return risk / static_cast<double>(options.queries);
}

/// A filter's arguments, with the capacity and the rate that the options lead to.
struct FilterAim {
  Arguments arguments;
  std::uint64_t capacity;
  double fpr;

  FilterAim(Arguments given, const PlanOptions& options);

  Guarantee guarantee() const { return {Guarantee::Measure::false_positives, fpr, 0, capacity}; }
};

inline double classic_bloom_bytes(std::uint64_t keys, double fpr) {
  return -static_cast<double>(keys) * std::log2(fpr) / std::numbers::ln2 / 8;
}

/// Sets a count of size to what an error needs, if one is given, or else to `usual` if it is
/// absent. Throws if the need is past `most`.
template <class Needed>
void size_for_error(Arguments& arguments, const char* name, const PlanOptions& options,
                    std::uint64_t usual, std::uint64_t most, Needed needed) {
  arguments.try_emplace(name, usual);
  if (!options.error) return;
  const double count = std::ceil(needed(*options.error));
  if (count > static_cast<double>(most)) {
    fail(ErrorCode::invalid_argument, "an error of ", *options.error,
         " is out of reach: it needs a ", name, " over the limit of ", most);
  }
  arguments[name] = static_cast<std::uint64_t>(count);
}

/// The arguments, but for those that settle the size.
Arguments without_size(const Kind& kind, Arguments arguments);

}  // namespace sketchline::detail
