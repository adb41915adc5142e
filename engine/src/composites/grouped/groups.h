// Finding groups by name.
#pragma once

#include <cstdint>
#include <functional>

#include "composites/grouped/group.h"
#include "sketchline/detail/core/base/open_table.h"
#include "sketchline/detail/core/keys/key_store.h"

namespace sketchline::detail {

class Groups {
 public:
  struct Named {
    StoredKey name;
    Group group;
  };

  explicit Groups(std::pmr::memory_resource* memory)
      : all_(memory), slots_(memory), names_(memory) {}

  Group* find(std::uint64_t hash, const KeyRef& name) noexcept {
    const auto position = slots_.size() == 0
                              ? 0
                              : slots_
                                    .find(hash,
                                          [&](Slot slot) {
                                            return slot.tag == static_cast<std::uint32_t>(hash) &&
                                                   names_.holds(all_[slot.position - 1].name, name);
                                          })
                                    .position;
    return position == 0 ? nullptr : &all_[position - 1].group;
  }

  /// Makes room, so that the next `groups` inserts cannot fail if their names have `name_bytes`.
  void reserve(std::size_t groups, std::size_t name_bytes);
  /// Needs room, and a name that is new.
  void insert(std::uint64_t hash, const KeyRef& name, Group group) noexcept;
  void clear() noexcept;

  /// Starts loading what `find` and then an add will read for each of these hashes.
  void prefetch(kernels::Hashes hashes) const noexcept;

  std::span<const Named> all() const noexcept { return all_; }
  /// In the order of `Grouped::for_each`.
  void visit_sorted(const std::function<void(const Key&, const Group&)>& visit) const;
  Key name(const Named& named) const noexcept { return names_.key(named.name); }

  KeyKinds name_kinds() const noexcept { return name_kinds_; }
  std::size_t size_bytes() const noexcept;
  std::pmr::memory_resource* memory() const noexcept { return names_.memory(); }

 private:
  /// The hash's low bits spare most misses a look at the name.
  struct Slot {
    std::uint32_t tag;
    /// From 1; 0 if the slot is free.
    std::uint32_t position;

    explicit operator bool() const { return position != 0; }
  };

  [[gnu::always_inline]] void prefetch_contents(const Named& named) const noexcept {
    if (named.name.tag.is_text()) __builtin_prefetch(name(named).text().data());
    named.group.prefetch();
  }

  Vector<Named> all_;
  OpenTable<Slot> slots_;
  KeyStore names_;
  KeyKinds name_kinds_;
};

}  // namespace sketchline::detail
