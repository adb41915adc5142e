// The exact facts that start the state of each quantile sketch.
#pragma once

#include "core/format/bytes.h"
#include "sketchline/quantile_sketch.h"

namespace sketchline::detail {

inline void put_stats(ByteWriter& out, const ValueStats& stats) {
  out.put(stats.count);
  out.put(stats.nans);
  out.put(stats.least);
  out.put(stats.most);
}

inline ValueStats get_stats(ByteReader& in) {
  const ValueStats stats{in.get<std::uint64_t>(), in.get<std::uint64_t>(), in.get<double>(),
                         in.get<double>()};
  const bool ordered = stats.count != 0
                           ? stats.least <= stats.most
                           : stats.least == ValueStats().least && stats.most == ValueStats().most;
  require_sound(ordered && stats.nans <= ~stats.count, "its count or extremes are impossible");
  return stats;
}

/// Reads a weight, and takes it from what the stats has `left`.
inline std::uint64_t get_weight(ByteReader& in, std::uint64_t& left) {
  const auto weight = in.get<std::uint64_t>();
  require_sound(weight >= 1 && weight <= left, "its counts do not add up");
  left -= weight;
  return weight;
}

}  // namespace sketchline::detail
