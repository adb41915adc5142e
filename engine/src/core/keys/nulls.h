// Going over a validity bitmap many rows at a time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "sketchline/kernels/chunk.h"
#include "sketchline/keys.h"

namespace sketchline::detail {

/// Among up to `kernels::max_chunk` rows of keys that have a bitmap, those that are null or those
/// that are not. Each is counted from `first`.
class RowList {
 public:
  std::span<const std::uint16_t> present(const Keys& keys, std::size_t first,
                                         std::size_t count) noexcept {
    return list(keys, first, count, 0);
  }
  std::span<const std::uint16_t> null(const Keys& keys, std::size_t first,
                                      std::size_t count) noexcept {
    return list(keys, first, count, 0xFF);
  }

 private:
  std::span<const std::uint16_t> list(const Keys& keys, std::size_t first, std::size_t count,
                                      unsigned flip) noexcept;

  /// Eight are written at a time.
  std::array<std::uint16_t, kernels::max_chunk + 8> rows_;
};

}  // namespace sketchline::detail
