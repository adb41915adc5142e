// The batch lookups that every filter has.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "sketchline/sketch.h"

namespace sketchline {

/// A null key is never found. None of these allocates.
template <class Self>
class FilterOf : public SketchOf<Self> {
 public:
  /// Writes 1 to `found[i]` if `keys[i]` may have been added, 0 if it certainly was not.
  void contains(const Keys& keys, std::span<std::uint8_t> found) const {
    this->find_each(keys, found);
  }

  /// The same as bits, from the lowest of each byte, as in Arrow. `bitmap` needs a bit for each
  /// key. Those that are left in its last byte are cleared.
  void contains_bitmap(const Keys& keys, std::span<std::uint8_t> bitmap) const {
    this->find_bits(keys, bitmap);
  }

  /// Writes the rows of the keys that may have been added, in order, and returns how many. `rows`
  /// needs a place for each key.
  std::size_t select(const Keys& keys, std::span<std::uint32_t> rows) const {
    return this->find_rows(keys, rows);
  }

 protected:
  using SketchOf<Self>::SketchOf;
};

}  // namespace sketchline
