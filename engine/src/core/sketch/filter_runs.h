// Asking a filter about a batch, a run of rows at a time.
#pragma once

#include "core/keys/chunks.h"
#include "sketchline/abilities.h"

namespace sketchline::detail {

/// Calls `use(first, size, found)` for each run of rows. Zeros pad `found` to a multiple of eight.
template <class Use>
void for_each_run(const Membership& filter, const Keys& keys, Use use) {
  Scratch<std::uint8_t> found;
  for (std::size_t first = 0; first < keys.size(); first += kernels::max_chunk) {
    const std::size_t size = std::min(kernels::max_chunk, keys.size() - first);
    if (size == keys.size()) {
      filter.contains(keys, {found.data(), size});
    } else {
      filter.contains(keys.slice(first, size), {found.data(), size});
    }
    std::fill_n(found.data() + size, -size % 8, 0);
    use(first, size, found.data());
  }
}

}  // namespace sketchline::detail
