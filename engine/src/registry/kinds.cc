#include <array>

#include "core/fail.h"
#include "sketchline/sketchline.h"

namespace sketchline {

std::span<const Kind* const> kinds() noexcept {
  static constexpr std::array registry{
      &BloomFilter::description,
      &CountMin::description,
      &HyperLogLog::description,
      &ExaLogLog::description,
      &TopK::description,
      &DDSketch::description,
      &TDigest::description,
      &Reservoir::description,
      &CuckooFilter::description,
      &CountingBloom::description,
      &ScalableBloom::description,
      &SlidingWindow::description,
      &RateLimiter::description,
      &Grouped::description,
      &ParquetBloom::description,
      &RedisHll::description,
      &DataSketchesHll::description,
      &PostgresHll::description,
  };
  return registry;
}

const Kind& find_kind(std::string_view name) {
  std::string names;
  for (const Kind* kind : kinds()) {
    if (kind->name == name) return *kind;
    names.append(names.empty() ? "" : ", ").append(kind->name);
  }
  detail::fail(ErrorCode::invalid_argument, "there is no kind '", name, "'; the kinds are ", names);
}

}  // namespace sketchline
