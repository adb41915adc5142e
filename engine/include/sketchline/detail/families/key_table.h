#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "sketchline/detail/core/base/open_table.h"
#include "sketchline/detail/core/keys/key_store.h"
#include "sketchline/hasher.h"

namespace sketchline::detail {

class ByteReader;
class ByteWriter;

/// The keys with the highest counts. It fills to a few times its capacity, and then drops all but
/// the highest at once: far less work for each key than a heap.
class KeyTable {
 public:
  struct Entry {
    std::uint64_t hash;
    StoredKey key;
    std::uint64_t upper;
    /// The floor when the key came in: the part of `upper` that it may never have had.
    std::uint64_t uncertain;
  };

  static constexpr std::uint64_t max_capacity = std::uint64_t{1} << 26;
  static constexpr std::size_t entries_per_capacity = 3;

  KeyTable(std::size_t capacity, std::pmr::memory_resource* memory)
      : entries_(memory), slots_(memory), scratch_(memory), keys_(memory), capacity_(capacity) {}

  const Entry* find(std::uint64_t hash, const KeyRef& key) const noexcept {
    const std::uint32_t slot = slots_.size() == 0 ? 0 : slots_.find(hash, Holds{*this, hash, key});
    return slot == 0 ? nullptr : &entries_[slot - 1];
  }

  /// The key's entry, which starts at the floor if it is new.
  Entry& entry(std::uint64_t hash, const KeyRef& key) {
    if (room_ == 0) [[unlikely]]
      return entry_without_room(hash, key);
    std::uint32_t& slot = slots_.find(hash, Holds{*this, hash, key});
    if (slot != 0) return entries_[slot - 1];
    entries_.push_back({hash, keys_.keep(key), floor_, floor_});
    slot = static_cast<std::uint32_t>(entries_.size());
    --room_;
    return entries_.back();
  }

  /// Makes sure that the next `entry` of this key allocates nothing.
  void prepare_for(const KeyRef& key);
  /// A key that is absent may have this count.
  void allow_absent(std::uint64_t count) noexcept { inherited_ = std::max(inherited_, count); }

  /// Adds 1 for each of some numbers, as `entry` would, and returns for how many there was room.
  std::size_t count_numbers(kernels::Hashes hashes, const Key* numbers) noexcept;

  /// A table of the keys of both, with the lower capacity. Each key's bounds are the sums of its
  /// bounds in the two, unless `upper_of(hash)` is given to replace the upper one.
  KeyTable merged(const KeyTable& other,
                  const std::function<std::uint64_t(std::uint64_t)>& upper_of = {}) const;
  /// Merges in place, at a cost that follows `other`, if that has dropped no key and all fit.
  /// Returns whether it did.
  bool add_exact(const KeyTable& other);

  void clear() noexcept;

  /// No key that is absent has a higher count.
  std::uint64_t absent_bound() const noexcept { return std::max(floor_, inherited_); }
  /// The count at which keys were last dropped.
  std::uint64_t floor() const noexcept { return floor_; }
  std::size_t capacity() const noexcept { return capacity_; }
  std::span<const Entry> entries() const noexcept { return entries_; }
  Key key(const Entry& entry) const noexcept { return keys_.key(entry.key); }

  std::size_t size_bytes() const noexcept {
    return bytes_of(entries_, scratch_) + slots_.size_bytes() + keys_.size_bytes();
  }
  /// What a table grows to, if its keys have `key_bytes` of text each.
  static std::size_t peak_bytes(std::size_t capacity, std::size_t key_bytes) noexcept {
    const std::size_t entries = entries_per_capacity * capacity;
    if (entries == 0) return 0;
    return entries * (sizeof(Entry) + 8 + key_bytes) + 4 * std::bit_ceil(4 * entries);
  }
  std::size_t typical_peak_bytes() const noexcept { return peak_bytes(capacity_, 96); }
  std::pmr::memory_resource* memory() const noexcept { return keys_.memory(); }

  void encode(ByteWriter& out) const;
  /// Fills an empty table. No count may pass `total`.
  void decode(ByteReader& in, const Hasher& hasher, std::uint64_t total);

 private:
  /// Whether a slot is that of the key.
  struct Holds {
    const KeyTable& table;
    std::uint64_t hash;
    const KeyRef& key;

    bool operator()(std::uint32_t slot) const noexcept {
      const Entry& entry = table.entries_[slot - 1];
      return entry.hash == hash && table.keys_.holds(entry.key, key);
    }
  };

  Entry& entry_without_room(std::uint64_t hash, const KeyRef& key);
  void reserve(std::size_t entries);
  void drop_lowest() noexcept;
  void rebuild_slots() noexcept;

  Vector<Entry> entries_;
  /// An entry's position plus 1.
  OpenTable<std::uint32_t> slots_;
  Vector<std::uint64_t> scratch_;
  KeyStore keys_;
  std::size_t capacity_;
  /// Entries that fit before the table must grow or drop some.
  std::size_t room_ = 0;
  std::uint64_t floor_ = 0;
  /// Where counts come from outside, a merge bounds the absent keys here and not in the floor,
  /// which would then shut out keys that are hotter than those kept.
  std::uint64_t inherited_ = 0;
};

}  // namespace sketchline::detail
