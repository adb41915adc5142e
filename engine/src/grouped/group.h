// The keys of one group: a list while they are few, and then a sketch.
#pragma once

#include "core/access.h"
#include "format/codec.h"
#include "grouped/key_list.h"
#include "sketchline/any_sketch.h"

namespace sketchline::detail {

/// What every group of one sketch has in common.
struct GroupModel {
  const AnySketch& sketch;
  std::pmr::memory_resource* memory;
  /// A distinct counter needs only hashes, and so its file gives away no key.
  bool keeps_keys = sketch.abilities().weights;
};

class Group {
 public:
  explicit Group(const GroupModel& model) noexcept : list_(model.keeps_keys, model.memory) {}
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
    list_.prefetch();
    __builtin_prefetch(sketch_.operator->());
  }

  std::size_t stored_size() const;
  void encode(const GroupModel& model, Writer& out) const;
  void decode(const GroupModel& model, Reader& in, const Runtime& runtime);

 private:
  bool has_sketch() const noexcept { return sketch_.operator->() != nullptr; }
  void add_entry(const GroupModel& model, const KeyList::Entry& entry);
  void turn_into_sketch(const GroupModel& model);

  KeyList list_;
  /// Holds nothing while the group is a list.
  AnySketch sketch_ = Access::own(nullptr);
};

}  // namespace sketchline::detail
