// The form of a group that has had few different keys.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <string_view>
#include <utility>

#include "sketchline/detail/core/keys/key_store.h"

namespace sketchline::detail {

/// Different keys, each with its weight, packed as docs/file-format.md describes.
class KeyList {
 public:
  static constexpr std::size_t max_keys = 32;

  struct Entry {
    /// The value of a `KeyTag`.
    std::uint8_t tag;
    std::string_view payload;
    std::uint64_t weight;

    auto operator<=>(const Entry&) const = default;
  };

  KeyList(bool weighted, std::pmr::memory_resource* memory) noexcept
      : memory_(memory), weight_bytes_(weighted ? 4 : 0) {}
  KeyList(KeyList&& other) noexcept
      : bytes_(std::exchange(other.bytes_, nullptr)),
        memory_(other.memory_),
        size_(std::exchange(other.size_, 0)),
        count_(std::exchange(other.count_, 0)),
        weight_bytes_(other.weight_bytes_) {}
  KeyList& operator=(KeyList&& other) noexcept;
  ~KeyList() { clear(); }

  /// Returns false, and changes nothing, if the entry needs more than a list can hold.
  bool add(const Entry& entry);
  void clear() noexcept;

  /// The entries in ascending order, which is the same however they came in.
  std::span<Entry> sorted(std::array<Entry, max_keys>& entries) const noexcept;

  std::size_t size() const noexcept { return count_; }
  std::size_t packed_size() const noexcept { return size_; }
  std::size_t size_bytes() const noexcept { return capacity_for(size_); }
  [[gnu::always_inline]] void prefetch() const noexcept { __builtin_prefetch(bytes_); }

 private:
  static constexpr std::size_t capacity_for(std::size_t size) {
    return size + -size % (size <= 128 ? 16 : 64);
  }

  char* bytes_ = nullptr;
  std::pmr::memory_resource* memory_;
  std::uint16_t size_ = 0;
  std::uint8_t count_ = 0;
  std::uint8_t weight_bytes_;
};

}  // namespace sketchline::detail
