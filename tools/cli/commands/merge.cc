#include <cmath>
#include <map>
#include <span>

#include "commands/capacity.h"
#include "commands/commands.h"
#include "commands/files.h"
#include "failure.h"
#include "input/bytes.h"

namespace sketchline::cli {
namespace {

double most_keys_in(const AnySketch& filter) {
  if (filter.abilities().distinct) {
    const Bounds held = filter.distinct(near_certainty);
    return std::isfinite(held.upper) ? held.upper : held.estimate;
  }
  return filter.health().keys.value_or(0);
}

/// A pipe can be read only once, so its sketch is kept.
class Inputs {
 public:
  explicit Inputs(const Settings& settings) : settings_(settings) {}

  AnySketch load(const std::string& path) {
    if (const auto known = piped_.find(path); known != piped_.end()) return known->second;
    AnySketch sketch = load_sketch(path, settings_);
    if (!settings_.reading.by.empty()) {
      auto* const groups = sketch.get_if<Grouped>();
      if (groups == nullptr) fail("{} has no groups for --by to name", input_name(path));
      groups->set_by(columns_of(settings_.reading.by));
    }
    if (!size_if_regular(path)) piped_.emplace(path, sketch);
    return sketch;
  }

  /// A capacity for the keys of all the inputs together, even if they share none.
  std::uint64_t capacity_for_all() {
    double keys = 0;
    for (const std::string& path : settings_.inputs) {
      const AnySketch sketch = load(path);
      if (!sketch.abilities().capacity)
        fail("cannot merge {}: it is of kind {}", path, sketch.kind().name);
      keys += most_keys_in(sketch);
    }
    return round_capacity(keys);
  }

 private:
  const Settings& settings_;
  std::map<std::string, AnySketch> piped_;
};

}  // namespace

void merge(const Settings& settings) {
  require_savable(settings.output);
  Inputs inputs(settings);
  AnySketch merged = inputs.load(settings.inputs.front());
  for (const std::string& path : std::span(settings.inputs).subspan(1)) {
    const AnySketch next = inputs.load(path);
    try {
      merged.merge(next);
    } catch (const Error& error) {
      if ((error.code() != ErrorCode::shape_mismatch && error.code() != ErrorCode::full) ||
          !merged.abilities().capacity) {
        fail("cannot merge {}: {}", path, error.what());
      }
      fail("cannot merge {}: {}; build them all with the same options and --capacity {}", path,
           error.what(), inputs.capacity_for_all());
    }
  }
  if (merged.abilities().capacity && merged.abilities().distinct &&
      merged.health().over_capacity == true) {
    fail(
        "together the filters hold more keys than their capacity of {}; build them all with "
        "--capacity {}",
        merged.capacity().value_or(0), inputs.capacity_for_all());
  }
  merged->save(settings.output);
}

}  // namespace sketchline::cli
