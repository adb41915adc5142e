#include "families/kinds.h"

#include <array>

#include "sketchline/bloom_filter.h"
#include "sketchline/count_min.h"
#include "sketchline/counting_bloom.h"
#include "sketchline/cuckoo_filter.h"
#include "sketchline/dd_sketch.h"
#include "sketchline/exa_log_log.h"
#include "sketchline/hyper_log_log.h"
#include "sketchline/reservoir.h"
#include "sketchline/scalable_bloom.h"
#include "sketchline/t_digest.h"
#include "sketchline/top_k.h"

sketchline::Kinds sketchline::detail::family_kinds() noexcept {
  static constexpr std::array all{
      &BloomFilter::description,   &CountMin::description,     &HyperLogLog::description,
      &ExaLogLog::description,     &TopK::description,         &DDSketch::description,
      &TDigest::description,       &Reservoir::description,    &CuckooFilter::description,
      &CountingBloom::description, &ScalableBloom::description};
  return all;
}
