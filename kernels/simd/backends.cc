// Finds the back ends that this CPU can run. It asks the compiler's runtime or the system, because
// loading Highway's library takes milliseconds.
#include <utility>

#include "simd/targets.h"

#define HWY_TARGET_INCLUDE "simd/backends.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if HWY_ARCH_ARM_A64
#include <sys/auxv.h>
#include <sys/prctl.h>
#endif

namespace sketchline::kernels::HWY_NAMESPACE {

#if SKETCHLINE_VECTOR_TARGET
constexpr std::int64_t target = HWY_TARGET;
#endif

}  // namespace sketchline::kernels::HWY_NAMESPACE

#if HWY_ONCE
namespace sketchline::kernels {
namespace {

/// Highway's bits for the targets whose instructions this CPU has.
std::int64_t runnable_targets() {
  std::int64_t targets = HWY_STATIC_TARGET;
#if HWY_ARCH_X86
  __builtin_cpu_init();  // This may run before the constructors do.
  if (!__builtin_cpu_supports("sse4.2")) return targets;
  targets |= HWY_SSE4;
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") ||
      !__builtin_cpu_supports("bmi2") || !__builtin_cpu_supports("fma"))
    return targets;
  targets |= HWY_AVX2;
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
    targets |= HWY_AVX3;
#elif HWY_ARCH_ARM_A64
  targets |= HWY_NEON;
  if ((getauxval(AT_HWCAP) & HWCAP_SVE) == 0) return targets;
  const int bytes = prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK;
  targets |= HWY_SVE | (bytes == 32 ? HWY_SVE_256 : 0);
  if ((getauxval(AT_HWCAP2) & HWCAP2_SVE2) != 0 && bytes == 16) targets |= HWY_SVE2_128;
#endif
  return targets;
}

}  // namespace

std::span<const BackendId> supported() {
  static constexpr ByBackend<std::int64_t> compiled{nullptr, HWY_CHOOSE_TARGET_LIST(target)};
  static std::array<BackendId, compiled.size()> backends;
  static const std::size_t count = [runnable = runnable_targets()] {
    std::size_t found = 0;
    for (std::uint8_t index = 1; std::cmp_less(index, compiled.size()); ++index) {
      const std::int64_t target = compiled[index] != nullptr ? *compiled[index] & runnable : 0;
      if (target != 0)
        backends[found++] = {target == HWY_AVX3 ? "AVX512" : hwy::TargetName(target), index};
    }
    backends[found] = {"reference", 0};
    return found + 1;
  }();
  return {backends.data(), count};
}

}  // namespace sketchline::kernels
#endif
