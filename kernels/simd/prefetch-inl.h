// The loop that keeps many cache misses in flight.
#if defined(SKETCHLINE_SIMD_PREFETCH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SKETCHLINE_SIMD_PREFETCH_INL_H
#undef SKETCHLINE_SIMD_PREFETCH_INL_H
#else
#define SKETCHLINE_SIMD_PREFETCH_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "sketchline/kernels/chunk.h"

HWY_BEFORE_NAMESPACE();
namespace sketchline::kernels::HWY_NAMESPACE {

HWY_INLINE void prefetch(const void* address) {
  __builtin_prefetch(address);
  // GCC sees no effect in a lambda that only prefetches, and would drop the calls to it.
  asm volatile("");
}

HWY_INLINE bool is_line_aligned(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) % 64 == 0;
}

/// How many keys to look ahead when each key touches `lines_per_key` lines of a table: enough to
/// cover the latency of the shared cache, or of memory for a table that outgrows it.
HWY_INLINE std::size_t lookahead(std::size_t table_bytes, std::size_t lines_per_key) {
  if (table_bytes <= cached_table_bytes) return 0;
  const std::size_t lines = table_bytes <= distant_table_bytes ? 24 : 128;
  return std::max<std::size_t>(lines / lines_per_key, 2);
}

/// Calls `visit(i)` for each `i` below `count`, and `fetch(i)` some `ahead` turns before it.
/// Stops at the first visit that returns false, and returns the number that succeeded.
template <class Fetch, class Visit>
HWY_INLINE std::size_t visit_while(std::size_t count, std::size_t ahead, Fetch fetch, Visit visit) {
  std::size_t i = 0;
  if (ahead != 0) {
    for (std::size_t first = 0; first < std::min(ahead, count); ++first) fetch(first);
    for (; i + ahead < count; ++i) {
      fetch(i + ahead);
      if (HWY_UNLIKELY(!visit(i))) return i;
    }
  }
  HWY_UNROLL(4)
  for (; i < count; ++i) {
    if (HWY_UNLIKELY(!visit(i))) return i;
  }
  return count;
}

/// Like `visit_while`, for visits that cannot fail.
template <class Fetch, class Visit>
HWY_INLINE void visit_all(std::size_t count, std::size_t ahead, Fetch fetch, Visit visit) {
  visit_while(count, ahead, fetch, [&](std::size_t i) HWY_ATTR {
    visit(i);
    return true;
  });
}

}  // namespace sketchline::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
