// Dense ExaLogLog kernels.
#include "simd/targets.h"

#include "sketchline/kernels/exaloglog.h"

#define HWY_TARGET_INCLUDE "simd/exaloglog.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if SKETCHLINE_VECTOR_TARGET
#include "simd/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sketchline::kernels::HWY_NAMESPACE {
namespace {

void add(std::uint32_t* registers, unsigned precision, unsigned floor, Hashes hashes) {
  for_each_with_zeros(hashes, floor,
                      [=](Word hash) HWY_ATTR { exaloglog_raise(registers, precision, hash); });
}

void merge(std::span<std::uint32_t> registers, const std::uint32_t* other) {
  const LineTag<std::uint32_t> d;
  combine_lines(registers.data(), other, registers.size(), [&](auto a, auto b) HWY_ATTR {
    const auto higher = hn::Max(a, b);
    const auto lower = hn::Min(a, b);
    const auto flags = Set(d, exaloglog_flags);
    // The minimum is the lower register's own flag, or nothing if it is empty.
    const auto seen =
        hn::Or(And(lower, flags), hn::Min(hn::AndNot(flags, lower), Set(d, exaloglog_flags + 1)));
    const auto gap =
        hn::Sub(ShiftRight<exaloglog_flag_bits>(higher), ShiftRight<exaloglog_flag_bits>(lower));
    return hn::Or(higher, And(hn::Shr(seen, hn::Min(gap, Set(d, 30))), flags));
  });
}

unsigned smallest(std::span<const std::uint32_t> registers) {
  const LineTag<std::uint32_t> d;
  auto least = LoadU(d, registers.data());
  for (std::size_t i = 0; i < registers.size(); i += hn::Lanes(d))
    least = hn::Min(least, LoadU(d, &registers[i]));
  return hn::GetLane(hn::MinOfLanes(d, ShiftRight<exaloglog_flag_bits>(least)));
}

}  // namespace

constexpr ExaLogLogKernels exaloglog_kernels{add, merge, smallest};

}  // namespace sketchline::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
SKETCHLINE_EXPORT(exaloglog_kernels);
#endif
