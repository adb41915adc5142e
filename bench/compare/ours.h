// Sketchline as a contender, compiled for the baseline CPU and called as users call it.
#pragma once

#include "compare/contender.h"
#include "sketchline/sketchline.h"

namespace sketchline::bench {

std::unique_ptr<Contender> our_sketch(const Batch& sample, const BloomFilter::Options& options);
std::unique_ptr<Contender> our_sketch(const Batch& sample, const CountMin::Options& options);
std::unique_ptr<Contender> our_sketch(const Batch& sample, const HyperLogLog::Options& options);
std::unique_ptr<Contender> our_sketch(const Batch& sample, const ParquetBloom::Options& options);

/// The batch as the library takes it. Ready hashes are taken to be `hasher`'s.
Keys keys_of(const Batch& batch, const Hasher& hasher);

}  // namespace sketchline::bench
