// Batch hashing. Each kernel writes one hash per key, equal to what key_hash.h gives.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "sketchline/kernels/backends.h"
#include "sketchline/kernels/chunk.h"
#include "sketchline/kernels/key_hash.h"

namespace sketchline::kernels {

enum class NumberType : std::uint8_t { i8, i16, i32, i64, u8, u16, u32, u64, f32, f64 };
inline constexpr std::size_t number_type_count = 10;

/// Whether a hash is in the share 2^-`halvings` of all, for up to 63 halvings. Folding it leaves
/// each of its halves even, so the chosen keys are spread over a sketch as all others are.
constexpr bool is_chosen(std::uint64_t hash, unsigned halvings) {
  return ((hash ^ hash >> 32) & ((std::uint64_t{1} << halvings) - 1)) == 0;
}

/// Each kernel hashes `out.size()` keys and reads nothing beyond them.
struct HashKernels {
  using Numbers = void (*)(const void* values, const Salts&, std::span<std::uint64_t> out);

  /// Indexed by NumberType.
  std::array<Numbers, number_type_count> numbers;
  void (*strings)(const std::string_view* keys, std::uint64_t seed, std::span<std::uint64_t> out);
  void (*fixed_width)(const char* keys, std::size_t width, std::uint64_t seed,
                      std::span<std::uint64_t> out);
};
extern const ByBackend<HashKernels> hash_kernels;

struct RehashKernels {
  /// XXH64, with seed 0, of the low 4 or 8 bytes of each word, whose other bytes are zero.
  void (*xxh64_words)(Hashes words, std::size_t width, std::uint64_t* out);
  /// Writes the places of the hashes that are chosen, in order, and returns how many.
  std::size_t (*choose)(Hashes hashes, unsigned halvings, std::uint16_t* places);
};
extern const ByBackend<RehashKernels> rehash_kernels;

}  // namespace sketchline::kernels
