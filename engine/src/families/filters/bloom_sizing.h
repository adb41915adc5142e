// From a Bloom filter's options to its shape.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "sketchline/bloom_filter.h"
#include "sketchline/guarantee.h"

namespace sketchline::bloom {

/// 128 GiB, which keeps the blocks of a segment within 32 bits.
inline constexpr std::uint64_t max_bits = std::uint64_t{1} << 40;

/// Throws if the options conflict or cannot be met.
detail::BloomSize size_for(const BloomFilter::Options& options);

detail::BloomSize counting_size_for(std::uint64_t capacity, double fpr);

/// The public plan of a filter of this shape, whose guarantee has a capacity.
Plan plan_of(const kernels::BloomShape& shape, Arguments arguments, const Guarantee& guarantee);

constexpr std::size_t lines_per_key(const kernels::BloomShape& shape) {
  return std::min<std::size_t>(shape.blocked() ? shape.segments : shape.probes, shape.lines());
}

/// The shape with exactly these numbers, if there is one. Classic has 0 lane bits.
std::optional<kernels::BloomShape> shape_of(std::uint64_t bits, std::uint64_t probes,
                                            std::uint32_t lane_bits);

/// Whether `shape` keeps the rate `fpr` with this many keys.
bool holds(const kernels::BloomShape& shape, std::uint64_t keys, double fpr);

/// The most keys for which `shape` keeps the rate `fpr`.
std::uint64_t capacity_of(const kernels::BloomShape& shape, double fpr);

}  // namespace sketchline::bloom
