#include <cmath>
#include <span>

#include "commands/capacity.h"
#include "commands/commands.h"
#include "failure.h"

namespace sketchline::cli {
namespace {

double most_keys_in(const AnySketch& filter) {
  if (filter.abilities().distinct) {
    const Bounds held = filter.distinct(near_certainty);
    return std::isfinite(held.upper) ? held.upper : held.estimate;
  }
  return filter.health().keys.value_or(0);
}

/// A capacity for the keys of all the inputs together, even if they share none.
std::uint64_t capacity_for_all(const Settings& settings) {
  double keys = 0;
  for (const std::string& path : settings.inputs) {
    const AnySketch sketch = AnySketch::load(path, settings.runtime);
    if (!sketch.abilities().capacity)
      fail("cannot merge {}: it is of kind {}", path, sketch.kind().name);
    keys += most_keys_in(sketch);
  }
  return round_capacity(keys);
}

}  // namespace

void merge(const Settings& settings) {
  AnySketch merged = AnySketch::load(settings.inputs.front(), settings.runtime);
  for (const std::string& path : std::span(settings.inputs).subspan(1)) {
    const AnySketch next = AnySketch::load(path, settings.runtime);
    try {
      merged.merge(next);
    } catch (const Error& error) {
      if ((error.code() != ErrorCode::shape_mismatch && error.code() != ErrorCode::full) ||
          !merged.abilities().capacity) {
        fail("cannot merge {}: {}", path, error.what());
      }
      fail("cannot merge {}: {}; build them all with the same options and --capacity {}", path,
           error.what(), capacity_for_all(settings));
    }
  }
  if (merged.abilities().capacity && merged.abilities().distinct &&
      merged.health().over_capacity == true) {
    fail(
        "together the filters hold more keys than their capacity of {}; build them all with "
        "--capacity {}",
        merged.capacity().value_or(0), capacity_for_all(settings));
  }
  merged->save(settings.output);
}

}  // namespace sketchline::cli
