// How many different keys were seen, in less memory?
#pragma once

#include <cstdint>

#include "sketchline/distinct_counter.h"
#include "sketchline/kernels/exaloglog.h"

namespace sketchline {

class ExaLogLog;
template <>
struct detail::Register<ExaLogLog> {
  using Type = std::uint32_t;
  static constexpr auto raise = kernels::exaloglog_raise;
};

/// Ertl's distinct counter, of 4 x 2^precision bytes, with a relative standard error of
/// 0.344 / sqrt(2^precision). For the same error it saves 42% of a saved HyperLogLog's size.
class ExaLogLog final : public DistinctCounter<ExaLogLog> {
 public:
  struct Options {
    /// From 4 to 21.
    int precision = 12;
    std::uint64_t seed = default_seed;
    /// Starts dense, so that no add allocates.
    bool dense = false;
    std::pmr::memory_resource* memory = system_memory();
    Backend backend = {};
  };

  ExaLogLog();
  explicit ExaLogLog(const Options& options);
  ExaLogLog(const ExaLogLog&) = default;
  ExaLogLog(ExaLogLog&&) noexcept = default;
  ExaLogLog& operator=(const ExaLogLog& other) { return *this = ExaLogLog(other); }
  ExaLogLog& operator=(ExaLogLog&&) noexcept = default;

  static const Kind description;
};

}  // namespace sketchline
