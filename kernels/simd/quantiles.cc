// Kernels of the quantile sketches.
#include "simd/targets.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "sketchline/kernels/quantiles.h"

#define HWY_TARGET_INCLUDE "simd/quantiles.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if SKETCHLINE_VECTOR_TARGET
#include "simd/prefetch-inl.h"
#include "simd/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sketchline::kernels::HWY_NAMESPACE {
namespace {

using RealsTag = LineTag<double>;
using Reals = hn::Vec<RealsTag>;

Extremes extremes(Values values) {
  const RealsTag d;
  Reals least = Set(d, values[0]);
  Reals most = least;
  auto nans = hn::IsNaN(least);
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= values.size(); i += hn::Lanes(d)) {
    prefetch_later_keys(&values[i]);
    const Reals some = LoadU(d, &values[i]);
    least = hn::Min(least, some);
    most = hn::Max(most, some);
    nans = hn::Or(nans, hn::IsNaN(some));
  }
  Extremes result{hn::GetLane(hn::MinOfLanes(d, least)), hn::GetLane(hn::MaxOfLanes(d, most)),
                  !hn::AllFalse(d, nans)};
  for (const double value : values.subspan(i)) {
    result = {std::min(result.least, value), std::max(result.most, value),
              result.has_nan || value != value};
  }
  return result;
}

/// A bitonic network over a table of `rows` vectors, in which element `lane * rows + row` is at
/// that lane of that row. So nearly every comparison is between two whole vectors, and has no
/// shuffle.
class SortingNetwork {
 public:
  SortingNetwork(double* table, std::size_t rows) : table_(table), rows_(rows) {}

  void sort() {
    for (std::size_t run = 2; run <= rows_ * hn::Lanes(RealsTag()); run *= 2) {
      order_pairs(run - 1);
      for (std::size_t gap = run / 4; gap != 0; gap /= 2) order_pairs(gap);
    }
  }

 private:
  /// Puts each element in order with the one whose index differs in the bits of `flip`.
  void order_pairs(std::size_t flip) {
    if (flip >= rows_) return order_across_lanes(flip / rows_, flip % rows_);
    const RealsTag d;
    double* const table = table_;
    const std::size_t half = std::bit_floor(flip);
    for (std::size_t pair = 0, pairs = rows_ / 2; pair < pairs; ++pair) {
      const std::size_t row = pair + (pair & ~(half - 1));
      double* const low = table + row * hn::Lanes(d);
      double* const high = table + (row ^ flip) * hn::Lanes(d);
      const Reals a = hn::Load(d, low);
      const Reals b = hn::Load(d, high);
      hn::Store(hn::Min(a, b), d, low);
      hn::Store(hn::Max(a, b), d, high);
    }
  }

  void order_across_lanes(std::size_t lane_flip, std::size_t row_flip) {
    const RealsTag d;
    const WordsTag words;
    const Words lanes = hn::Iota(words, 0);
    const auto partners = hn::IndicesFromVec(d, Xor(lanes, Set(words, lane_flip)));
    const auto is_high =
        hn::RebindMask(d, hn::TestBit(lanes, Set(words, std::bit_floor(lane_flip))));
    const auto ordered = [&](Reals own, Reals other) HWY_ATTR {
      other = hn::TableLookupLanes(other, partners);
      return hn::IfThenElse(is_high, hn::Max(own, other), hn::Min(own, other));
    };
    for (std::size_t row = 0; row < rows_ && row <= (row ^ row_flip); ++row) {
      double* const first = table_ + row * hn::Lanes(d);
      double* const second = table_ + (row ^ row_flip) * hn::Lanes(d);
      const Reals a = hn::Load(d, first);
      const Reals b = hn::Load(d, second);
      hn::Store(ordered(a, b), d, first);
      hn::Store(ordered(b, a), d, second);
    }
  }

  double* table_;
  std::size_t rows_;
};

void sort(Values values, double* sorted) {
  const std::size_t lanes = hn::Lanes(RealsTag());
  const std::size_t size = std::max(std::bit_ceil(values.size()), lanes);
  const std::size_t rows = size / lanes;
  alignas(64) std::array<double, max_chunk> table;
  std::fill(std::copy(values.begin(), values.end(), table.data()), table.data() + size,
            std::numeric_limits<double>::infinity());
  SortingNetwork(table.data(), rows).sort();
  const int row_bits = std::countr_zero(rows);
  for (std::size_t i = 0; i < values.size(); ++i)
    sorted[i] = table[(i & (rows - 1)) * lanes + (i >> row_bits)];
}

std::size_t count(const Buckets& shared, Values values, const Word* weights) {
  const Buckets buckets = shared;  // A copy, which the counts cannot alias.
  const WordsTag d;
  alignas(64) std::array<Word, max_chunk> places;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= values.size(); i += hn::Lanes(d)) {
    const Words bits = hn::BitCast(d, LoadU(RealsTag(), &values[i]));
    const Words step = ShiftRight<32>(mul_halves(ShiftRight<20>(bits), Set(d, buckets.steps)));
    const auto tiny = hn::Eq(And(bits, Set(d, Word{0x7FF} << 52)), hn::Zero(d));
    StoreU(hn::Or(ShiftLeft<32>(ShiftRight<52>(bits)), hn::IfThenZeroElse(tiny, step)), d,
           &places[i]);
  }
  for (; i < values.size(); ++i) places[i] = bucket_of(values[i], buckets.steps);

  const auto count_all = [&](auto weight_of) HWY_ATTR {
    return visit_while(
        values.size(), 0, [](std::size_t) {},
        [&](std::size_t row) HWY_ATTR {
          const Word first = buckets.octaves[places[row] >> 32];
          if (first == 0) return false;
          buckets.counts[first + static_cast<std::uint32_t>(places[row])] += weight_of(row);
          return true;
        });
  };
  if (weights == nullptr) return count_all([](std::size_t) { return Word{1}; });
  return count_all([weights](std::size_t row) { return weights[row]; });
}

}  // namespace

constexpr QuantileKernels quantile_kernels{extremes, sort, count};

}  // namespace sketchline::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
SKETCHLINE_EXPORT(quantile_kernels);
#endif
