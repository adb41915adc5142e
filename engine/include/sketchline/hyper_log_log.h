// How many different keys were seen?
#pragma once

#include <cstdint>

#include "sketchline/distinct_counter.h"
#include "sketchline/kernels/hll.h"

namespace sketchline {

class HyperLogLog;
template <>
struct detail::Register<HyperLogLog> {
  using Type = std::uint8_t;
  static constexpr auto raise = kernels::hll_raise_one;
};

/// A distinct counter of 2^precision bytes, with a relative standard error of
/// 1.04 / sqrt(2^precision).
class HyperLogLog final : public DistinctCounter<HyperLogLog>, public Prefetching, public Viewable {
 public:
  struct Options {
    /// From 4 to 21.
    int precision = 14;
    std::uint64_t seed = default_seed;
    /// Starts dense, so that no add allocates.
    bool dense = false;
    std::pmr::memory_resource* memory = system_memory();
    Backend backend = {};
  };

  HyperLogLog();
  explicit HyperLogLog(const Options& options);
  HyperLogLog(const HyperLogLog&) = default;
  HyperLogLog(HyperLogLog&&) noexcept = default;
  HyperLogLog& operator=(const HyperLogLog& other) { return *this = HyperLogLog(other); }
  HyperLogLog& operator=(HyperLogLog&&) noexcept = default;

  /// The memory that a sketch with these options takes once it is dense.
  static std::size_t bytes_for(const Options& options);

  static const Kind description;

 private:
  void prefetch_hashes(kernels::Hashes hashes) const noexcept override;
};

}  // namespace sketchline
