// The error model of both Bloom layouts. docs/guarantees.md derives it.
#pragma once

#include <cstdint>

#include "sketchline/bounds.h"
#include "sketchline/kernels/bloom.h"

namespace sketchline::bloom {

/// The chance that an absent key shares its whole 64-bit hash with one of `keys` others.
constexpr double collision_rate(double keys) { return keys * 0x1p-64; }

/// The expected false-positive rate after `keys` different keys, hash collisions included. Exact
/// for a blocked filter, and never too low for a classic one.
///
/// It decides stored sizes, so it uses only operations that IEEE 754 rounds the same everywhere.
double expected_fpr(const kernels::BloomShape& shape, std::uint64_t keys);

/// The number of keys that leave `set_bits` set on average.
double estimate_keys(const kernels::BloomShape& shape, std::uint64_t set_bits);
Bounds bound_keys(const kernels::BloomShape& shape, std::uint64_t set_bits, double confidence);

}  // namespace sketchline::bloom
