// Gathers each instruction set's kernels into a table, and finds those that this CPU can run.
#include "simd/targets.h"

#define HWY_TARGET_INCLUDE "simd/backends.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <array>

#include "reference/reference.h"
#include "sketchline/kernels/kernels.h"

namespace sketchline::kernels::HWY_NAMESPACE {

#if SKETCHLINE_VECTOR_TARGET
extern const HashKernels hash_kernels;
extern const BloomKernels bloom_kernels;
extern const CountMinKernels count_min_kernels;
extern const HllKernels hll_kernels;
extern const CuckooKernels cuckoo_kernels;
extern const ExaLogLogKernels exaloglog_kernels;
extern const QuantileKernels quantile_kernels;
extern const TextKernels text_kernels;

const Kernels* if_supported(std::int64_t targets) {
  static const Kernels kernels{HWY_TARGET == HWY_AVX3 ? "AVX512" : hwy::TargetName(HWY_TARGET),
                               hash_kernels,
                               bloom_kernels,
                               count_min_kernels,
                               hll_kernels,
                               exaloglog_kernels,
                               quantile_kernels,
                               cuckoo_kernels,
                               text_kernels};
  return (targets & HWY_TARGET) != 0 ? &kernels : nullptr;
}
#endif

}  // namespace sketchline::kernels::HWY_NAMESPACE

#if HWY_ONCE
namespace sketchline::kernels {

std::span<const Kernels* const> supported() {
  using Candidate = const Kernels* (*)(std::int64_t);
  struct List {
    std::array<const Kernels*, HWY_MAX_DYNAMIC_TARGETS + 1> backends{};
    std::size_t count = 0;
  };
  static const List list = [] {
    // Asked once, because each call resets the choice of every other Highway user in the process.
    const std::int64_t targets = hwy::SupportedTargets();
    List found;
    for (const Candidate candidate :
         std::initializer_list<Candidate>{HWY_CHOOSE_TARGET_LIST(if_supported)}) {
      const Kernels* kernels = candidate != nullptr ? candidate(targets) : nullptr;
      if (kernels != nullptr) found.backends[found.count++] = kernels;
    }
    found.backends[found.count++] = &reference::kernels;
    return found;
  }();
  return {list.backends.data(), list.count};
}

}  // namespace sketchline::kernels
#endif
