#include "families/frequency/count_min_sizing.h"

#include <algorithm>
#include <cmath>

#include "core/base/fail.h"

namespace sketchline::count_min {
namespace {

using detail::fail;
using kernels::count_min_max_depth;
using kernels::CountMinShape;
using Options = CountMin::Options;

constexpr std::uint32_t default_depth = 4;

/// Keeps the counters of a band within 32 bits.
constexpr std::uint64_t max_width = (std::uint64_t{1} << 31) - 8;
constexpr std::uint64_t blocked_width_unit = kernels::count_min_line_counters / 2;

/// In a smaller table so many keys share each line that the worst errors grow, and the table stays
/// so near the core that blocking gains little.
constexpr std::uint64_t min_blocked_counters = (128 << 10) / 4;

/// Each line that a key touches costs a cache miss, so fewer are worth this much more memory than
/// the best depth needs.
constexpr double affordable_overhead = 1.3;

/// The chance that an estimate errs by more than epsilon, where `load` is 1 / (epsilon x width).
double failure_chance(double load, std::uint64_t depth, bool blocked) {
  const double one = blocked ? std::min(load * load + load / 15, load) : load;
  double all = 1;
  for (std::uint64_t row = 0; row < depth; row += blocked ? 2 : 1) all *= one;
  return all;
}

/// The greatest load at which the chance is at most `delta`. It decides stored sizes, so it
/// bisects, which rounds the same everywhere, where a library's roots might not.
double max_load(double delta, std::uint64_t depth, bool blocked) {
  double low = 1;
  while (failure_chance(low, depth, blocked) > delta) low /= 2;
  double step = low;
  for (int bit = 0; bit < 31; ++bit) {
    step /= 2;
    if (failure_chance(low + step, depth, blocked) <= delta) low += step;
  }
  return low;
}

/// The fewest rows that need little more memory for a given epsilon than the best number does.
std::uint64_t depth_for(double delta, bool blocked) {
  const std::uint64_t step = blocked ? 2 : 1;
  const auto cost = [&](std::uint64_t depth) {
    return static_cast<double>(depth) / max_load(delta, depth, blocked);
  };
  // The bound alone would accept fewer, but one line or two rows have a far worse tail.
  std::uint64_t best = default_depth;
  while (best < count_min_max_depth && cost(best + step) < cost(best)) best += step;
  std::uint64_t depth = default_depth;
  while (cost(depth) > affordable_overhead * cost(best)) depth += step;
  return depth;
}

/// The shape in one layout, or nothing if that layout cannot meet the options.
std::optional<CountMinShape> shape_in_layout(const Options& options, bool blocked) {
  const double delta = options.delta.value_or(default_delta);
  if (options.width)
    return shape_of(*options.width, options.depth.value_or(default_depth), blocked);

  const std::uint64_t depth = options.depth ? *options.depth : depth_for(delta, blocked);
  const std::uint64_t unit = blocked ? blocked_width_unit : 1;
  if (options.bytes) {
    constexpr std::uint64_t line = kernels::count_min_line_counters;
    const std::uint64_t counters = *options.bytes / (options.wide ? 8 : 4) / line * line;
    return shape_of(counters / depth / unit * unit, depth, blocked);
  }
  const double epsilon = options.epsilon.value_or(default_epsilon);
  const double width = std::floor(1 / (epsilon * max_load(delta, depth, blocked))) + 1;
  if (width > max_width) return {};
  return shape_of((static_cast<std::uint64_t>(width) + unit - 1) / unit * unit, depth, blocked);
}

void validate(const Options& options) {
  if ((options.epsilon ? 1 : 0) + (options.bytes ? 1 : 0) + (options.width ? 1 : 0) > 1) {
    fail(ErrorCode::invalid_argument, "give only one of epsilon, bytes and width");
  }
  detail::require_within("top", options.top, 0, detail::KeyTable::max_capacity);
  if (options.epsilon) detail::require_probability("epsilon", *options.epsilon);
  if (options.delta) detail::require_probability("delta", *options.delta);
  if (options.depth) detail::require_within("depth", *options.depth, 1, count_min_max_depth);
  if (options.layout == Layout::blocked &&
      (options.depth.value_or(0) % 2 != 0 || options.width.value_or(0) % blocked_width_unit != 0)) {
    fail(ErrorCode::invalid_argument,
         "a blocked table needs an even depth, and a width that is a multiple of 8");
  }
}

[[noreturn]] void fail_to_size(const Options& options) {
  const auto limit = " the width must be from 1 to " + std::to_string(max_width);
  if (options.width)
    fail(ErrorCode::invalid_argument, "width ", *options.width, " is impossible:", limit);
  if (options.bytes) {
    fail(ErrorCode::invalid_argument, *options.bytes, " bytes are too ",
         *options.bytes < max_width ? "few" : "many", " for a Count-Min table:", limit);
  }
  fail(ErrorCode::invalid_argument, "epsilon ", options.epsilon.value_or(default_epsilon),
       " at delta ", options.delta.value_or(default_delta), " needs too large a table:", limit);
}

}  // namespace

detail::CountMinForm form_for(const Options& options) {
  validate(options);
  auto shape = shape_in_layout(options, options.layout != Layout::classic);
  if (options.layout == Layout::automatic && (!shape || shape->counters() < min_blocked_counters)) {
    shape = shape_in_layout(options, false);
  }
  if (!shape) fail_to_size(options);
  return {*shape, options.update == CountMin::Update::plain, options.wide};
}

std::optional<CountMinShape> shape_of(std::uint64_t width, std::uint64_t depth, bool blocked) {
  if (width == 0 || width > max_width || depth == 0 || depth > count_min_max_depth) return {};
  if (blocked && (depth % 2 != 0 || width % blocked_width_unit != 0)) return {};
  return CountMinShape{static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(depth),
                       blocked};
}

double epsilon_of(const CountMinShape& shape, double delta) {
  // No estimate passes the total, so an epsilon of 1 is certain.
  return std::min(1 / (shape.width * max_load(delta, shape.depth, shape.blocked)), 1.0);
}

}  // namespace sketchline::count_min
