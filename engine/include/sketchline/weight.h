// How many times a key counts.
#pragma once

#include <cstdint>
#include <span>

#include "sketchline/keys.h"

namespace sketchline {

/// A whole number from 0 to 2^64 - 1. Any other value throws, where a plain integer parameter would
/// silently turn -1 into a huge weight and 0.5 into none.
class Weight {
 public:
  template <Numeric T>
  constexpr Weight(T value) : value_(kernels::Number::of(value).bits) {
    if (kernels::Number::of(value).domain != kernels::Number::Domain::natural) {
      refuse(static_cast<double>(value));
    }
  }

  constexpr std::uint64_t value() const noexcept { return value_; }

 private:
  [[noreturn]] static void refuse(double value);

  std::uint64_t value_;
};

/// One weight for each row of a batch.
using Weights = std::span<const std::uint64_t>;

/// Converts a column of numbers, as `Weight` does each. A null row weighs 0.
void read_weights(const Keys& numbers, std::span<std::uint64_t> weights);

namespace detail {
/// The weights as `Adding` takes them. Throws unless there is one for each row.
const std::uint64_t* one_for_each(const Keys& keys, Weights weights);
}  // namespace detail

}  // namespace sketchline
