// Count-Min's error bound, and the shapes that follow from it. docs/guarantees.md derives it.
#pragma once

#include <cstdint>
#include <optional>

#include "sketchline/count_min.h"

namespace sketchline::count_min {

inline constexpr double default_epsilon = 1e-4;
inline constexpr double default_delta = 0.01;

/// Throws if the options conflict or cannot be met.
detail::CountMinForm form_for(const CountMin::Options& options);

/// The shape with exactly these numbers, if there is one.
std::optional<kernels::CountMinShape> shape_of(std::uint64_t width, std::uint64_t depth,
                                               bool blocked);

/// The least epsilon that is proved for `shape` at `delta`.
double epsilon_of(const kernels::CountMinShape& shape, double delta);

/// The counters of a table, padded to whole lines.
constexpr std::size_t padded_counters(const kernels::CountMinShape& shape) {
  constexpr std::size_t line = kernels::count_min_line_counters;
  return (shape.counters() + line - 1) / line * line;
}

constexpr std::size_t table_bytes(const kernels::CountMinShape& shape, bool wide) {
  return padded_counters(shape) * (wide ? 8 : 4);
}

}  // namespace sketchline::count_min
