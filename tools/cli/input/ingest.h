// Adding the inputs to sketches.
#pragma once

#include <sketchline/parallel.h>

#include "settings.h"

namespace sketchline::cli {

/// Adds every key, with its weight, to the sketches. Returns the number of missing values.
std::uint64_t ingest(Settings settings, const SketchRefs& sketches, bool quiet = false);

/// Fills an empty sketch or, with `--by`, replaces it by one for each group.
std::uint64_t ingest_by_group(const Settings& settings, AnySketch& sketch);

ParallelOptions parallel_options(const Settings& settings);

struct DifferentKeys {
  /// In ascending order.
  std::vector<Hash> hashes;
  KeyKinds kinds;
};
/// Holds them all in memory.
DifferentKeys different_keys(const Settings& settings, const Hasher& hasher);

}  // namespace sketchline::cli
