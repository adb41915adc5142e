// The scalar reference: slow, obvious, and what every other back end is tested against.
#pragma once

#include <cstdint>

#include "sketchline/kernels/bloom.h"
#include "sketchline/kernels/count_min.h"
#include "sketchline/kernels/cuckoo.h"
#include "sketchline/kernels/exaloglog.h"
#include "sketchline/kernels/hash.h"
#include "sketchline/kernels/hll.h"
#include "sketchline/kernels/memory.h"
#include "sketchline/kernels/quantiles.h"
#include "sketchline/kernels/text.h"

namespace sketchline::kernels::reference {

extern const HashKernels hash_kernels;
extern const RehashKernels rehash_kernels;
extern const BloomKernels bloom_kernels;
extern const BloomKernels counting_bloom_kernels;
extern const SharedBloomKernels shared_bloom_kernels;
extern const CountMinKernels count_min_kernels;
extern const HllKernels hll_kernels;
extern const CuckooKernels cuckoo_kernels;
extern const ExaLogLogKernels exaloglog_kernels;
extern const QuantileKernels quantile_kernels;
extern const TextKernels text_kernels;

/// The next word in the sequence that starts at a key's hash.
inline std::uint64_t remix(std::uint64_t word) {
  word *= remix_multiplier;
  return word ^ (word >> 32);
}

/// Reads `word` as a fraction of 2^64, and returns that share of `count`, rounded down.
inline std::uint64_t scale(std::uint64_t word, std::uint64_t count) {
  return static_cast<std::uint64_t>((static_cast<__uint128_t>(word) * count) >> 64);
}

}  // namespace sketchline::kernels::reference
