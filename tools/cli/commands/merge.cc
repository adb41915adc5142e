// The commands that make a saved sketch out of others.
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
  if (filter.has<Cardinality>()) {
    const Bounds held = filter.distinct(near_certainty);
    return std::isfinite(held.upper) ? held.upper : held.estimate;
  }
  return filter.health().keys.value_or(0);
}

/// The options that would let two sketches merge, where the library cannot name them.
std::string advice_for(const AnySketch& a, const AnySketch& b) {
  const Kind& foreign = a.has<Foreign>() ? a.kind() : b.kind();
  if (&a.kind() != &b.kind())
    return foreign.has<Foreign>() ? ", with: " + build_command(foreign) : "";
  if (!a.has<Grouping>()) return "";
  const std::string &own = a.require<Grouping>().by(), &other = b.require<Grouping>().by();
  return own != other && !own.empty() && !other.empty() ? ", or with merge --by" : "";
}

/// A pipe can be read only once, so its sketch is kept.
class Inputs {
 public:
  explicit Inputs(const Settings& settings) : settings_(settings) {}

  AnySketch load(const std::string& path) {
    if (const auto known = piped_.find(path); known != piped_.end()) return known->second;
    AnySketch sketch = load_sketch(path, settings_);
    if (!settings_.reading.by.empty()) {
      auto* const groups = sketch->as<Grouping>();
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
      if (!sketch.has<FixedCapacity>())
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
    const auto refuse = [&](const Error& error) {
      if ((error.code() == ErrorCode::shape_mismatch || error.code() == ErrorCode::full) &&
          merged.has<FixedCapacity>() && !merged.has<Timed>()) {
        fail("cannot merge {}: {}; build them all with the same options and --capacity {}", path,
             error.what(), inputs.capacity_for_all());
      }
      fail("cannot merge {}: {}{}", path, error.what(), advice_for(merged, next));
    };
    try {
      merged.merge(next);
    } catch (const Error& error) {
      refuse(error);
    }
  }
  if (merged.has<FixedCapacity>() && merged.has<Cardinality>() &&
      merged.health().over_capacity == true) {
    fail(
        "together the filters hold more keys than their capacity of {}; build them all with "
        "--capacity {}",
        merged.capacity().value_or(0), inputs.capacity_for_all());
  }
  merged->save(settings.output);
}

void intersect(const Settings& settings) {
  require_savable(settings.output);
  AnySketch shared = load_sketch(settings.inputs.front(), settings);
  if (shared.has<Overlap>())
    fail("{} counts keys but does not hold them; use compare", settings.inputs.front());
  auto& filter = shared.require<Intersecting>();
  for (const std::string& path : std::span(settings.inputs).subspan(1)) {
    const AnySketch next = load_sketch(path, settings);
    if (const auto error = shared->check_merge(*next).error) {
      fail("cannot intersect {}: {}{}", path, error->what(),
           error->code() == ErrorCode::shape_mismatch
               ? "; build them all with the same options and --capacity"
               : "");
    }
    filter.intersect(*next);
  }
  shared->save(settings.output);
}

void fold(const Settings& settings) {
  require_savable(settings.output);
  AnySketch filter = load_sketch(settings.sketch, settings);
  filter.require<Folding>().fold(settings.fpr != 0 ? std::optional(settings.fpr) : std::nullopt);
  if (const double rate = filter.health().current_fpr.value_or(0);
      settings.fpr != 0 && rate > settings.fpr)
    fail("its rate is already {:.2g}, and folding cannot lower it to {}", rate, settings.fpr);
  filter->save(settings.output);
}

}  // namespace sketchline::cli
