// The keys of one group: a list while they are few, and then a sketch.
#pragma once

#include <variant>

#include "composites/grouped/key_list.h"
#include "core/sketch/storage.h"
#include "sketchline/any_sketch.h"

namespace sketchline::detail {

/// What every group of one sketch has in common.
struct GroupModel {
  const AnySketch& sketch;
  std::pmr::memory_resource* memory;
  /// A distinct counter needs only hashes, and so its file gives away no key.
  bool keeps_keys = sketch.has<Weighted>();
};

class Group {
 public:
  explicit Group(const GroupModel& model) noexcept
      : keys_(std::in_place_type<KeyList>, model.keeps_keys, model.memory) {}
  /// A copy, whose sketch is in system memory.
  Group(const GroupModel& model, const Group& other);

  void add(const GroupModel& model, const KeyRef& key, std::uint64_t weight);
  /// Returns false, and does nothing, while the group is a list.
  bool add_run(const Keys& keys, const std::uint64_t* weights);
  void absorb(const GroupModel& model, const Group& other);

  /// Its own sketch, or `scratch` filled from its list.
  const AnySketch& sketch(const GroupModel& model, AnySketch& scratch) const;

  std::size_t size_bytes() const noexcept;
  [[gnu::always_inline]] void prefetch() const noexcept {
    has_sketch() ? __builtin_prefetch(&*own()) : list().prefetch();
  }

  std::size_t stored_size() const;
  void encode(const GroupModel& model, ByteWriter& out) const;
  void decode(const GroupModel& model, ByteReader& in, const Decoder& file);

 private:
  bool has_sketch() const noexcept { return keys_.index() != 0; }
  KeyList& list() noexcept { return *std::get_if<KeyList>(&keys_); }
  const KeyList& list() const noexcept { return *std::get_if<KeyList>(&keys_); }
  AnySketch& own() noexcept { return *std::get_if<AnySketch>(&keys_); }
  const AnySketch& own() const noexcept { return *std::get_if<AnySketch>(&keys_); }
  void add_entry(const GroupModel& model, const KeyList::Entry& entry);
  void turn_into_sketch(const GroupModel& model);

  std::variant<KeyList, AnySketch> keys_;
};

}  // namespace sketchline::detail
