// Listing the set bits of a bitmap without a branch for each.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace sketchline::detail {

template <class Place>
struct SetBits {
  std::array<std::array<Place, 8>, 256> places{};
  std::array<std::uint8_t, 256> count{};

  constexpr SetBits() {
    for (unsigned byte = 0; byte < 256; ++byte) {
      for (unsigned bits = byte; bits != 0; bits &= bits - 1)
        places[byte][count[byte]++] = static_cast<Place>(std::countr_zero(bits));
    }
  }
};

/// Appends `first` plus the place of each set bit, and returns the new end. It needs room for
/// eight.
template <class Place>
Place* append_set_bits(unsigned byte, Place first, Place* end) noexcept {
  static constexpr SetBits<Place> table;
  std::array<Place, 8> eight = table.places[byte];
  for (Place& place : eight) place += first;
  std::memcpy(end, eight.data(), sizeof eight);
  return end + table.count[byte];
}

}  // namespace sketchline::detail
