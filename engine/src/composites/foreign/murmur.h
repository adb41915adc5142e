// Austin Appleby's hashes, as Redis, DataSketches and postgresql-hll use them. They are inline so
// that a key of fixed width folds down to a few multiplies.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "sketchline/kernels/memory.h"

namespace sketchline::foreign {

/// Up to 8 bytes as a little-endian number, with no read beyond them.
[[gnu::always_inline]] inline std::uint64_t short_word(const char* bytes, std::size_t size) {
  if (size >= 4) {
    return kernels::load<std::uint32_t>(bytes, 0) |
           std::uint64_t{kernels::load<std::uint32_t>(bytes + size - 4, 0)} << 8 * (size - 4);
  }
  const auto placed = [bytes](std::size_t i) {
    return std::uint64_t{static_cast<unsigned char>(bytes[i])} << 8 * i;
  };
  return size == 0 ? 0 : placed(0) | placed(size / 2) | placed(size - 1);
}

[[gnu::always_inline]] inline std::uint64_t murmur64a(std::string_view text, std::uint64_t seed) {
  constexpr std::uint64_t multiplier = 0xC6A4A7935BD1E995;
  const auto stir = [](std::uint64_t word) { return word ^ word >> 47; };
  std::uint64_t hash = seed ^ text.size() * multiplier;
  for (; text.size() >= 8; text.remove_prefix(8)) {
    hash = (hash ^ stir(kernels::load<std::uint64_t>(text.data(), 0) * multiplier) * multiplier) *
           multiplier;
  }
  if (!text.empty()) hash = (hash ^ short_word(text.data(), text.size())) * multiplier;
  return stir(stir(hash) * multiplier);
}

/// MurmurHash3 x64 128.
struct Murmur3 {
  std::uint64_t first;
  std::uint64_t second;

  [[gnu::always_inline]] static Murmur3 of(std::uint64_t word, std::size_t width,
                                           std::uint64_t seed) {
    return Murmur3{seed, seed}.finished(word, 0, width);
  }

  [[gnu::always_inline]] static Murmur3 of(std::string_view text, std::uint64_t seed) {
    Murmur3 state{seed, seed};
    const std::size_t size = text.size();
    for (; text.size() >= 16; text.remove_prefix(16)) {
      state.first =
          (std::rotl(state.first ^ low_lane(kernels::load<std::uint64_t>(text.data(), 0)), 27) +
           state.second) *
              5 +
          0x52DCE729;
      state.second =
          (std::rotl(state.second ^ high_lane(kernels::load<std::uint64_t>(text.data(), 1)), 31) +
           state.first) *
              5 +
          0x38495AB5;
    }
    if (text.size() <= 8) return state.finished(short_word(text.data(), text.size()), 0, size);
    return state.finished(kernels::load<std::uint64_t>(text.data(), 0),
                          short_word(text.data() + 8, text.size() - 8), size);
  }

 private:
  static constexpr std::uint64_t multiplier_1 = 0x87C37B91114253D5;
  static constexpr std::uint64_t multiplier_2 = 0x4CF5AD432745937F;

  static std::uint64_t low_lane(std::uint64_t word) {
    return std::rotl(word * multiplier_1, 31) * multiplier_2;
  }
  static std::uint64_t high_lane(std::uint64_t word) {
    return std::rotl(word * multiplier_2, 33) * multiplier_1;
  }
  static std::uint64_t avalanche(std::uint64_t word) {
    word = (word ^ word >> 33) * 0xFF51AFD7ED558CCD;
    word = (word ^ word >> 33) * 0xC4CEB9FE1A85EC53;
    return word ^ word >> 33;
  }

  Murmur3 finished(std::uint64_t low, std::uint64_t high, std::size_t size) const {
    const std::uint64_t b = second ^ high_lane(high) ^ size;
    const std::uint64_t a = (first ^ low_lane(low) ^ size) + b;
    const std::uint64_t mixed_b = avalanche(a + b);
    const std::uint64_t sum = avalanche(a) + mixed_b;
    return {sum, sum + mixed_b};
  }
};

}  // namespace sketchline::foreign
