// Bloom filter kernels. docs/file-format.md specifies which bits a hash selects.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "sketchline/kernels/backends.h"
#include "sketchline/kernels/chunk.h"

namespace sketchline::kernels {

inline constexpr std::uint32_t bloom_block_probes = 8;
inline constexpr std::uint32_t bloom_lane_counters = 16;
inline constexpr std::uint32_t bloom_max_probes = 64;

/// The top bits of the low half of a hash times one of these choose a lane's bit. They are the
/// constants of Parquet's split-block filter.
inline constexpr std::array<std::uint32_t, bloom_block_probes> bloom_lane_multipliers{
    0x47B6137B, 0x44974D91, 0x8824AD5B, 0xA2B7289D, 0x705495C7, 0x2DF1424B, 0x9EFC4947, 0x5C6BFB31};

/// A blocked filter is `segments` equal runs of blocks. A block is eight lanes, and fills a cache
/// line or half of one. A key takes one block in each segment, and one bit in each of its lanes.
/// A counting filter is the same with a 4-bit counter for each bit.
/// A classic filter takes `probes` bits anywhere.
struct BloomShape {
  std::uint64_t bits = 0;
  std::uint32_t probes = 0;
  std::uint32_t lane_bits = 0;  ///< 32 or 64; 16 for counters; 0 for a classic filter.
  std::uint32_t segments = 0;
  std::uint32_t segment_blocks = 0;

  constexpr bool blocked() const { return lane_bits != 0; }
  constexpr bool counting() const { return lane_bits == bloom_lane_counters; }
  /// A table is padded to whole cache lines.
  constexpr std::uint64_t lines() const { return (bits * (counting() ? 4 : 1) + 511) / 512; }
  bool operator==(const BloomShape&) const = default;
};

/// How full some blocks are.
struct BloomFill {
  std::uint64_t set_bits = 0;
  /// Over the blocks, the sum of the product of their lanes' set bits: the patterns that they pass.
  std::uint64_t patterns = 0;

  bool operator==(const BloomFill&) const = default;
};

/// A block passes up to 2^48 patterns, so this many blocks cannot overflow their sum.
inline constexpr std::uint64_t bloom_max_fill_blocks = 1 << 15;

/// The kernels for one layout. A table that is written is aligned to 8 bytes, and is fastest at 64.
/// One that is only read may lie anywhere.
struct BloomOps {
  void (*add_one)(const BloomShape&, void* table, std::uint64_t hash);
  bool (*contains_one)(const BloomShape&, const void* table, std::uint64_t hash);
  void (*add)(const BloomShape&, void* table, Hashes);
  /// Like `add`, but touches only the given cache lines.
  void (*add_within)(const BloomShape&, void* table, Hashes, Range lines);
  /// Adds in order, and writes 1 for each key that set a bit.
  void (*add_if_new)(const BloomShape&, void* table, Hashes, std::uint8_t* is_new);
  void (*contains)(const BloomShape&, const void* table, Hashes, std::uint8_t* found);
  /// For a counting filter. Changes nothing, and returns false, if the key is absent.
  bool (*remove_one)(const BloomShape&, void* table, std::uint64_t hash);
  void (*prefetch)(const BloomShape&, const void* table, Hashes);
};

struct BloomKernels {
  const BloomOps& (*select)(const BloomShape&);
  /// Counters are added, up to 15.
  void (*unite)(std::span<std::uint64_t> words, const std::uint64_t* other);
  /// Only for bits.
  void (*intersect)(std::span<std::uint64_t> words, const std::uint64_t* other);
  BloomFill (*fill)(const void* table, std::uint32_t lane_bits, Range blocks);
};
extern const ByBackend<BloomKernels> bloom_kernels;
extern const ByBackend<BloomKernels> counting_bloom_kernels;

/// For a table of bits. The two are safe beside each other, on any threads.
struct SharedBloomKernels {
  void (*add)(const BloomShape&, void* table, Hashes);
  void (*contains)(const BloomShape&, const void* table, Hashes, std::uint8_t* found);
};
extern const ByBackend<SharedBloomKernels> shared_bloom_kernels;

}  // namespace sketchline::kernels
