// The unit of work that all kernels share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace sketchline::kernels {

/// The most keys that one call of any kernel may be given. It bounds the kernels' stack use.
inline constexpr std::size_t max_chunk = 1024;

/// A table up to this size stays near the core, where prefetching only adds work.
inline constexpr std::size_t cached_table_bytes = 512 << 10;

/// A table above this size is mostly in main memory.
inline constexpr std::size_t distant_table_bytes = 16 << 20;

/// Asks for keys beyond this chunk, so that they arrive while the sketch works on it.
[[gnu::always_inline]] inline void prefetch_later_keys(const void* keys,
                                                       std::size_t bytes_ahead = 4096) {
  // The address may lie past the batch. A prefetch never faults, but a pointer may not go there.
  const std::uintptr_t later = reinterpret_cast<std::uintptr_t>(keys) + bytes_ahead;
  __builtin_prefetch(reinterpret_cast<const void*>(later));  // NOLINT(performance-no-int-to-ptr)
}

/// How far ahead the next chunk's text lies, if each of these keys lies after the one before.
inline std::size_t extent_of(std::span<const std::string_view> keys) {
  const auto address = [](std::string_view key) {
    return reinterpret_cast<std::uintptr_t>(key.data());
  };
  return std::min<std::size_t>(address(keys.back()) - address(keys.front()), 64 << 10);
}

using Hashes = std::span<const std::uint64_t>;

/// The elements from `begin` up to `end` of a table: the share that one thread may write.
struct Range {
  std::uint64_t begin;
  std::uint64_t end;
};

}  // namespace sketchline::kernels
