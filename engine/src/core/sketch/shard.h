// What the holders of other sketches share: windows, groups and parallel ingest.
#pragma once

#include "core/keys/rows.h"
#include "sketchline/any_sketch.h"

namespace sketchline::detail {

inline AnySketch empty_copy(const Sketch& model, std::pmr::memory_resource* memory) {
  return AnySketch(model.require<Sharded>().empty_copy(memory));
}

/// Merges another part of the same stream, which may well have had other kinds of key.
inline void merge_shard(Sketch& sketch, const Sketch& shard) {
  sketch.require<Sharded>().merge_state(shard);
  sketch.record(shard.key_kinds());
}

/// Throws if a sketch that uses keys in this way would refuse these.
inline void require_usable(KeyUse use, const Keys& keys) {
  if (use == KeyUse::number) return require_numbers(keys);
  if (use != KeyUse::hash) require_originals(keys);
}

}  // namespace sketchline::detail
