// A sketch that Python's threads may share.
#pragma once

#include <sketchline/sketchline.h>

#include <cstdint>
#include <utility>

#include "gil.h"
#include "turns.h"

namespace sketchline::python {

/// Long work runs without the GIL, under a lock. Short work keeps the GIL, which is all the lock it
/// needs unless long work is under way. The work must not touch Python's objects.
class SharedSketch {
 public:
  enum class Work : std::uint8_t { brief, lengthy };
  static Work work_for(std::size_t rows) { return rows < 2048 ? Work::brief : Work::lengthy; }

  explicit SharedSketch(AnySketch sketch);

  /// For the abilities that calls for one key ask about. It needs no lock.
  template <class Some>
    requires((ability_set<Some> & ability_set<Membership, Frequency, Cardinality>) != 0)
  bool has() const {
    return (abilities_ & ability_set<Some>) != 0;
  }
  std::uint64_t seed() const { return seed_; }

  template <class Use>
  [[gnu::always_inline]] auto read(Work work, Use use) const {
    if (work == Work::brief && queue_.users == 0) [[likely]]
      return use(sketch_);
    return without_gil(nullptr, &queue_, [&] { return use(sketch_); });
  }
  template <class Use>
  auto read(Use use) const {
    return read(Work::lengthy, use);
  }

  template <class Use>
  [[gnu::always_inline]] auto write(Work work, Use use) {
    if (work == Work::brief && queue_.users == 0) [[likely]]
      return use(sketch_);
    return without_gil(&queue_, nullptr, [&] { return use(sketch_); });
  }

  bool holds_only_text() const {
    return read(Work::brief, [](const AnySketch& sketch) { return sketch->key_kinds(); }) ==
           KeyKinds{.strings = true};
  }

  /// Before keys are added, or groups named. Another program may have read the same column as text,
  /// and each key would count twice. So what came with keys of one kind refuses the other alone.
  [[gnu::always_inline]] void require_like_given(KeyKinds keys, KeyKinds groups = {}) {
    if (given_.clashes(keys, groups)) [[unlikely]]
      refuse_unless_changed(keys, groups);
  }
  void require_like_given(const Keys& keys, const Keys& groups = {}) {
    if (given_.keys.any()) require_like_given(keys.kinds(), groups.kinds());
  }

  /// After keys were added: throws if a filter now has clearly more than its capacity.
  [[gnu::always_inline]] void count_added(std::size_t keys) {
    unchecked_keys_ -= static_cast<std::int64_t>(keys);
    if (unchecked_keys_ < 0) [[unlikely]]
      check_capacity();
  }

  /// `use(own, theirs)` may change this sketch, or with `read_with` neither.
  void write_with(const SharedSketch& other,
                  const std::function<void(AnySketch&, const AnySketch&)>& use);
  void read_with(const SharedSketch& other,
                 const std::function<void(const AnySketch&, const AnySketch&)>& use) const;
  void merge(const SharedSketch& other);
  void intersect(const SharedSketch& other);
  void fold(std::optional<double> fpr);

 private:
  struct Given {
    KeyKinds keys;
    KeyKinds groups;

    static Given of(const AnySketch& sketch);
    static bool clash(KeyKinds held, KeyKinds added) {
      return held.any() && added.any() && !held.overlaps(added);
    }
    bool clashes(KeyKinds new_keys, KeyKinds new_groups) const {
      return clash(keys, new_keys) || clash(groups, new_groups);
    }
  };

  template <class Job>
  [[gnu::noinline]] std::invoke_result_t<Job> without_gil(Queue* written, Queue* read,
                                                          Job job) const {
    const User user(queue_);
    const WithoutGil release;
    const Turn turn(written, read);
    return job();
  }

  void refuse_unless_changed(KeyKinds keys, KeyKinds groups);
  void check_capacity();

  AbilitySet abilities_;
  std::uint64_t seed_;
  /// That of a filter whose rate climbs past it, or else 0.
  std::uint64_t capacity_;
  /// How many more keys may be added before the whole filter is read again.
  std::int64_t unchecked_keys_;
  /// What it held when it was opened, copied or last merged.
  Given given_;
  AnySketch sketch_;
  mutable Queue queue_;
};

using enum SharedSketch::Work;

}  // namespace sketchline::python
