// Keys from the Arrow C Data Interface. It needs no Arrow library.
#pragma once

#include <cstdint>

#include "sketchline/arrow_abi.h"
#include "sketchline/hasher.h"

namespace sketchline {

/// Borrows an array of integers, floats, strings or binaries (plain, large, fixed-size or views),
/// or a dictionary of any of them. Other types throw `ErrorCode::unsupported`. Among those are
/// dates and times, since one instant has a different integer in each unit, and extension types.
///
/// It checks offsets, views and indices, and copies no key. It allocates only for the null type and
/// for a dictionary, whose values it hashes once for the sketches that have `seed`. The caller
/// still releases the array.
class ArrowKeys {
 public:
  ArrowKeys(const ArrowSchema& schema, const ArrowArray& array, std::uint64_t seed = default_seed);
  ArrowKeys(const ArrowKeys&) = delete;
  ArrowKeys& operator=(const ArrowKeys&) = delete;
  ~ArrowKeys() = default;

  /// Valid as long as the array is.
  const Keys& keys() const noexcept { return keys_; }
  operator const Keys&() const noexcept { return keys_; }

 private:
  Keys keys_;
};

}  // namespace sketchline
