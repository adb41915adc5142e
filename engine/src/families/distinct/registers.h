// The dense form of each distinct counter: all that sets one apart from another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/sketch/options.h"
#include "sketchline/exa_log_log.h"
#include "sketchline/hyper_log_log.h"

namespace sketchline::distinct {

template <class Options>
constexpr Parameter dense_option = detail::option<&Options::dense>(
    "dense", "start dense, without the all but exact form for few keys");

struct Reading {
  double estimate;
  /// The keys that the registers prove.
  double certain;
};

/// Specialised, in its own file, for each counter.
template <class Counter>
struct Registers {
  using Register = typename detail::Register<Counter>::Type;
  using Table = std::span<Register>;
  using View = std::span<const Register>;

  /// The most hashes that `hashes_of` writes.
  static constexpr std::size_t max_hashes = 25;
  /// The relative variance of an estimate, times the number of registers.
  static double variance_factor();

  static void add(Backend backend, Register* table, unsigned precision, unsigned floor,
                  kernels::Hashes hashes);
  static void merge(Backend backend, Table table, const Register* other);
  /// The trailing zeros that a hash needs to change any register.
  static unsigned floor(Backend backend, View table);
  static Reading read(Backend backend, View table, unsigned precision);

  /// Writes hashes that leave one register in this state, and returns their end.
  static std::uint64_t* hashes_of(Register state, std::uint64_t index, unsigned precision,
                                  std::uint64_t* out);

  static std::size_t stored_bytes(std::size_t registers);
  static void store(View table, std::byte* out);
  /// Returns whether every register is possible.
  static bool restore(const std::byte* in, Table table, unsigned precision);
};

template <class Counter>
Bounds bound_dense(Reading reading, unsigned precision, double confidence);

/// For HyperLogLog registers that cannot be read where they lie: `copy(source, first, piece)`
/// brings them onto the stack a piece at a time.
using CopyPiece = void (*)(const void* source, std::size_t first, std::span<std::uint8_t> piece);
Reading read_in_pieces(Backend backend, unsigned precision, const void* source, CopyPiece copy);
/// The same for the state in a file.
Reading read_stored(Backend backend, unsigned precision, const std::byte* state);

/// What other systems' estimators need of a dense sketch whose ranks stop at `top`.
struct Sums {
  /// Of 2^-rank over the registers, and the same with Ertl's terms for those that are cut off.
  double plain;
  double corrected;
  double empty;
  double saturated_share;
  Reading reading;
};
Sums sums_of(const HyperLogLog& counter, unsigned top);

}  // namespace sketchline::distinct
