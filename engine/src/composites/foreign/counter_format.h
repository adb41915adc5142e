// All that sets one system's HyperLogLog apart from another's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "composites/foreign/values.h"
#include "core/sketch/factory.h"
#include "sketchline/foreign.h"

namespace sketchline::foreign {

using Scheme = detail::ForeignCount::Scheme;
using Bytes = std::span<const std::byte>;

/// What an image holds: the system's own hashes or, if there are any, its registers in its own
/// order.
struct Image {
  Scheme scheme;
  std::vector<std::uint64_t> listed = {};
  std::vector<std::uint8_t> ranks = {};
};

struct CounterFormat {
  ValueRules values;
  bool has_seed;
  /// Whether one precision folds into another. Our registers fold by their high bits, so those of a
  /// system that folds by the low ones are kept in the order of their reversed numbers.
  bool folds;

  /// The system's own hash of each value.
  void (*hash)(const Values&, const Scheme&, std::uint64_t* out);
  /// Writes the hashes that have the same effect on our registers, and returns how many.
  std::size_t (*translate)(kernels::Hashes, const Scheme&, std::uint64_t* out);
  std::size_t (*most_listed)(const Scheme&);
  /// Fills in all of the scheme but the type and the seed.
  Image (*read)(Bytes);
  std::vector<std::byte> (*write)(const Image&);
  /// Has either a number of listed hashes, or our registers.
  Bounds (*count)(const Scheme&, std::size_t listed, const HyperLogLog* registers,
                  double confidence);
  void (*more_properties)(const Scheme&, std::vector<Property>&) = nullptr;
};

/// The two ways to open a counter, for its `Kind`.
template <class Counter, const CounterFormat& Format>
struct Opening {
  static std::unique_ptr<Sketch> decode(detail::Decoder& in) {
    return std::make_unique<Counter>(detail::ForeignCount::decode(Format, in));
  }
  static std::unique_ptr<Sketch> import(Bytes bytes, const ImportOptions& options) {
    auto count = detail::ForeignCount::import(Format, bytes, options);
    const KeyKinds held = count.key_kinds();
    auto counter = std::make_unique<Counter>(std::move(count));
    counter->record(held);
    return counter;
  }
};

template <class Counter, const CounterFormat& Format>
constexpr Kind describe(Kind kind) noexcept {
  kind.stands_for = &HyperLogLog::description;
  return detail::describe<Counter, Opening<Counter, Format>::decode, nullptr,
                          Opening<Counter, Format>::import>(kind);
}

inline std::uint64_t reversed(std::uint64_t word) {
  word = (word >> 1 & 0x5555555555555555) | (word & 0x5555555555555555) << 1;
  word = (word >> 2 & 0x3333333333333333) | (word & 0x3333333333333333) << 2;
  word = (word >> 4 & 0x0F0F0F0F0F0F0F0F) | (word & 0x0F0F0F0F0F0F0F0F) << 4;
  return __builtin_bswap64(word);
}

/// Bounds that take in another system's own figure.
inline Bounds around(double figure, Bounds bounds) {
  return {figure, std::min(bounds.lower, figure), std::max(bounds.upper, figure),
          bounds.confidence};
}

}  // namespace sketchline::foreign
