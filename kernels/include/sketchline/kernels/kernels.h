// The table of functions that makes up one back end.
//
// Kernels work on borrowed memory. They never allocate, lock, print or validate, and every back end
// leaves the same bytes. This folder is installed only because single-key calls are inline:
// it is not part of the public API.
#pragma once

#include <span>

#include "sketchline/kernels/bloom.h"
#include "sketchline/kernels/count_min.h"
#include "sketchline/kernels/cuckoo.h"
#include "sketchline/kernels/exaloglog.h"
#include "sketchline/kernels/hash.h"
#include "sketchline/kernels/hll.h"
#include "sketchline/kernels/quantiles.h"
#include "sketchline/kernels/text.h"

namespace sketchline::kernels {

struct Kernels {
  const char* name;
  const HashKernels& hash;
  const BloomKernels& bloom;
  const CountMinKernels& count_min;
  const HllKernels& hll;
  const ExaLogLogKernels& exaloglog;
  const QuantileKernels& quantiles;
  const CuckooKernels& cuckoo;
  const TextKernels& text;
};

/// The back ends that this CPU can run, fastest first. The last is the scalar reference.
std::span<const Kernels* const> supported();

}  // namespace sketchline::kernels
