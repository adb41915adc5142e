#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "sketchline/detail/core/base/vector.h"

namespace sketchline::detail {

/// A hash table with open addressing and linear probing. A `Slot` is free while it converts to
/// false, as `Slot{}` does, and the owner keeps some free.
template <class Slot>
class OpenTable {
 public:
  explicit OpenTable(std::pmr::memory_resource* memory, std::size_t least_slots = 0)
      : slots_(least_slots != 0 ? std::bit_ceil(least_slots) : 0, memory) {}

  /// The first slot from the hash's own on at which `stops(slot)` is true.
  template <class Slots, class Stops>
  [[gnu::always_inline]] static Slots& probe(std::span<Slots> slots, std::uint64_t hash,
                                             Stops stops) {
    std::size_t at = hash & (slots.size() - 1);
    while (!stops(slots[at])) at = (at + 1) & (slots.size() - 1);
    return slots[at];
  }

  /// The slot that `matches`, or the free one where it would go. The table must have slots.
  template <class Matches>
  [[gnu::always_inline]] const Slot& find(std::uint64_t hash, Matches matches) const {
    return probe(slots(), hash, [&](const Slot& slot) { return !slot || matches(slot); });
  }
  template <class Matches>
  [[gnu::always_inline]] Slot& find(std::uint64_t hash, Matches matches) {
    return const_cast<Slot&>(std::as_const(*this).find(hash, matches));
  }

  /// For a slot that is known to be new.
  void insert(std::uint64_t hash, const Slot& slot) noexcept {
    find(hash, [](const Slot&) { return false; }) = slot;
  }
  void prefetch(std::uint64_t hash) const noexcept {
    __builtin_prefetch(&slots_[hash & (size() - 1)]);
  }
  void clear() noexcept { std::ranges::fill(slots_, Slot{}); }

  std::span<Slot> slots() noexcept { return slots_; }
  std::span<const Slot> slots() const noexcept { return slots_; }
  std::size_t size() const noexcept { return slots_.size(); }
  std::size_t size_bytes() const noexcept { return bytes_of(slots_); }

 private:
  Vector<Slot> slots_;
};

}  // namespace sketchline::detail
