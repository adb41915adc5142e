// What the kinds' planners and the audit share.
#pragma once

#include <cmath>
#include <numbers>

#include "core/sketch/factory.h"

namespace sketchline::detail {

/// The chance that each of the queries may take.
inline double risk_of_each(const PlanOptions& options, double risk) {
  return risk / static_cast<double>(options.queries);
}

/// A filter's arguments, with the capacity and the rate that the options lead to.
struct FilterRequest {
  Arguments arguments;
  std::uint64_t capacity;
  double fpr;

  FilterRequest(Arguments given, const PlanOptions& options) : arguments(std::move(given)) {
    const auto keys = argument<std::uint64_t>(arguments, "capacity");
    if (!keys && !options.keys) {
      fail(ErrorCode::invalid_argument,
           "the plan of a filter needs a capacity or a budget of bytes");
    }
    capacity = keys.value_or(options.keys.value_or(0));
    const double asked =
        options.error.value_or(argument<double>(arguments, "fpr").value_or(default_fpr));
    require_probability("fpr", asked);
    fpr = risk_of_each(options, asked);
    arguments["capacity"] = capacity;
    arguments["fpr"] = fpr;
  }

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
inline Arguments without_size(const Kind& kind, Arguments arguments) {
  for (const Parameter& parameter : kind.parameters) {
    if (parameter.role != Parameter::Role::other) arguments.erase(std::string(parameter.name));
  }
  return arguments;
}

}  // namespace sketchline::detail
