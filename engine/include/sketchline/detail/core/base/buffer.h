#pragma once

#include <cstddef>
#include <memory_resource>
#include <span>
#include <utility>

#include "sketchline/memory.h"

namespace sketchline::detail {

/// A sketch's state: owned bytes, aligned to a cache line. A copy is in system memory.
class Buffer {
 public:
  /// `size` bytes: a copy of `contents`, and then zeros.
  Buffer(std::size_t size, std::pmr::memory_resource* memory,
         std::span<const std::byte> contents = {});

  /// Stands for bytes that belong to someone else, at any address. It must not be written to.
  static Buffer borrow(std::span<const std::byte> bytes) noexcept { return Buffer(bytes); }

  Buffer(const Buffer& other) : Buffer(other.size_, system_memory(), other.as<std::byte>()) {}
  Buffer(Buffer&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)),
        size_(std::exchange(other.size_, 0)),
        memory_(other.memory_) {}
  Buffer& operator=(Buffer other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(memory_, other.memory_);
    return *this;
  }
  ~Buffer();

  template <class T>
  T* data() noexcept {
    return static_cast<T*>(data_);
  }
  template <class T>
  const T* data() const noexcept {
    return static_cast<const T*>(data_);
  }
  template <class T>
  std::span<T> as() noexcept {
    return {data<T>(), size_ / sizeof(T)};
  }
  template <class T>
  std::span<const T> as() const noexcept {
    return {data<T>(), size_ / sizeof(T)};
  }

  std::size_t size() const noexcept { return size_; }
  std::pmr::memory_resource* memory() const noexcept {
    return memory_ != nullptr ? memory_ : system_memory();
  }
  void zero() noexcept;

 private:
  explicit Buffer(std::span<const std::byte> bytes) noexcept
      : data_(const_cast<std::byte*>(bytes.data())), size_(bytes.size()), memory_(nullptr) {}

  void* data_;
  std::size_t size_;
  /// Null if the bytes are borrowed.
  std::pmr::memory_resource* memory_;
};

}  // namespace sketchline::detail
