// Reading tables that lie at any address, and tables that other threads write.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace sketchline::kernels {

/// Element `index` of a table that need not be aligned.
template <class T>
[[gnu::always_inline]] inline T load(const void* table, std::size_t index) {
  T value;
  std::memcpy(&value, static_cast<const char*>(table) + index * sizeof(T), sizeof(T));
  return value;
}

/// An aligned element that other threads may be writing.
template <class T>
[[gnu::always_inline]] inline std::atomic_ref<T> shared(const void* table, std::size_t index) {
  return std::atomic_ref(static_cast<T*>(const_cast<void*>(table))[index]);
}

}  // namespace sketchline::kernels
