#pragma once

#include <cstddef>
#include <memory_resource>
#include <type_traits>
#include <vector>

#include "sketchline/memory.h"

namespace sketchline::detail {

/// Throws `Error` if there is no memory.
void* allocate_state(std::size_t size, std::pmr::memory_resource* memory,
                     std::size_t alignment = 64);

/// Unlike the standard polymorphic allocator, it follows its container through moves.
template <class T>
struct Allocator {
  using value_type = T;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  Allocator(std::pmr::memory_resource* resource) : memory(resource) { allocate_state(0, memory); }
  template <class Other>
  Allocator(const Allocator<Other>& other) noexcept : memory(other.memory) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(allocate_state(count * sizeof(T), memory));
  }
  void deallocate(T* data, std::size_t count) noexcept {
    memory->deallocate(data, count * sizeof(T), 64);
  }
  Allocator select_on_container_copy_construction() const { return system_memory(); }
  bool operator==(const Allocator&) const = default;

  std::pmr::memory_resource* memory;
};

/// State that grows.
template <class T>
using Vector = std::vector<T, Allocator<T>>;

template <class... T>
std::size_t bytes_of(const Vector<T>&... vectors) noexcept {
  return ((vectors.capacity() * sizeof(T)) + ...);
}

}  // namespace sketchline::detail
