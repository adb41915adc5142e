// Count-Min kernels. docs/file-format.md specifies which counters a hash selects.
#pragma once

#include <cstddef>
#include <cstdint>

#include "sketchline/kernels/backends.h"
#include "sketchline/kernels/chunk.h"

namespace sketchline::kernels {

inline constexpr std::uint32_t count_min_line_counters = 16;
inline constexpr std::uint32_t count_min_max_depth = 64;

/// A classic table gives a key one counter in each of `depth` rows. A blocked table joins the rows
/// in pairs, called bands, and gives a key two counters from one line of 16 in each band.
struct CountMinShape {
  std::uint32_t width = 0;
  std::uint32_t depth = 0;
  bool blocked = false;

  constexpr std::uint64_t counters() const { return std::uint64_t{width} * depth; }
  bool operator==(const CountMinShape&) const = default;
};

/// The kernels for one layout and one counter type. Null `weights` means 1 for every key.
///
/// An add returns how many keys it applied. It stops short, at or before the key that would
/// overflow a 32-bit counter; the caller widens the table and goes on from there. The caller also
/// keeps the total weight below 2^64, so 64-bit counters never overflow.
struct CountMinOps {
  struct Update {
    bool (*add_one)(const CountMinShape&, void* counters, std::uint64_t hash, std::uint64_t weight);
    std::size_t (*add)(const CountMinShape&, void* counters, Hashes, const std::uint64_t* weights);
    /// Also writes each key's estimate as it stood just after its own update.
    std::size_t (*add_and_estimate)(const CountMinShape&, void* counters, Hashes,
                                    const std::uint64_t* weights, std::uint64_t* counts);
  };

  Update conservative;
  /// For when the total weight will still fit a counter. It saves the check of each key.
  Update conservative_unchecked;
  Update plain;
  /// A plain update that touches only the given counters.
  std::size_t (*add_within)(const CountMinShape&, void* counters, Hashes,
                            const std::uint64_t* weights, Range within);
  std::uint64_t (*estimate_one)(const CountMinShape&, const void* counters, std::uint64_t hash);
  void (*estimate)(const CountMinShape&, const void* counters, Hashes, std::uint64_t* counts);
  void (*prefetch)(const CountMinShape&, const void* counters, Hashes);
  /// A plain update and an estimate that are safe beside each other, on any threads. They are only
  /// for 64-bit counters.
  void (*add_shared)(const CountMinShape&, void* counters, Hashes, const std::uint64_t* weights);
  void (*estimate_shared)(const CountMinShape&, const void* counters, Hashes,
                          std::uint64_t* counts);
};

/// Tables hold a whole number of 64-byte lines, so every `count` is a multiple of 16.
struct CountMinKernels {
  const CountMinOps& (*select)(const CountMinShape&, bool wide);
  /// Whether every pair of counters has a sum that fits 32 bits.
  bool (*sums_fit)(const std::uint32_t* counters, const std::uint32_t* other, std::size_t count);
  void (*sum_narrow)(std::uint32_t* counters, const std::uint32_t* other, std::size_t count);
  void (*sum_mixed)(std::uint64_t* counters, const std::uint32_t* other, std::size_t count);
  void (*sum_wide)(std::uint64_t* counters, const std::uint64_t* other, std::size_t count);
};
extern const ByBackend<CountMinKernels> count_min_kernels;

}  // namespace sketchline::kernels
