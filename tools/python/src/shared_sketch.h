// A sketch that Python's threads may share.
#pragma once

#include <nanobind/nanobind.h>
#include <sketchline/sketchline.h>

#include <mutex>
#include <shared_mutex>
#include <utility>

namespace sketchline::python {

namespace nb = nanobind;

/// Long work runs without the GIL, under a lock. Short work keeps the GIL, which is all the lock it
/// needs unless long work is under way. The work must not touch Python's objects.
class SharedSketch {
 public:
  enum class Work : std::uint8_t { brief, lengthy };

  static Work work_for(std::size_t rows) { return rows < 2048 ? Work::brief : Work::lengthy; }

  explicit SharedSketch(AnySketch sketch)
      : abilities_(sketch.abilities()), seed_(sketch->seed()), sketch_(std::move(sketch)) {}

  const Abilities& abilities() const { return abilities_; }
  std::uint64_t seed() const { return seed_; }

  template <class Use>
  [[gnu::always_inline]] auto read(Work work, Use use) const {
    if (work == Work::brief && users_without_gil_ == 0) [[likely]]
      return use(sketch_);
    return without_gil<std::shared_lock>([&] { return use(sketch_); });
  }
  template <class Use>
  auto read(Use use) const {
    return read(Work::lengthy, use);
  }

  template <class Use>
  [[gnu::always_inline]] auto write(Work work, Use use) {
    if (work == Work::brief && users_without_gil_ == 0) [[likely]]
      return use(sketch_);
    return without_gil<std::unique_lock>([&] { return use(sketch_); });
  }

  void merge(const SharedSketch& other) {
    if (&other == this)
      return write(Work::lengthy, [](AnySketch& own) { own.merge(AnySketch(own)); });
    const User own_user(*this);
    const User other_user(other);
    const nb::gil_scoped_release release;
    std::shared_lock other_lock(other.mutex_, std::defer_lock);
    const std::scoped_lock both(mutex_, other_lock);
    sketch_.merge(other.sketch_);
  }

 private:
  /// Counts a thread that works without the GIL. It holds the GIL at both ends.
  struct User {
    explicit User(const SharedSketch& shared) : count(++shared.users_without_gil_) {}
    User(const User&) = delete;
    User& operator=(const User&) = delete;
    ~User() { --count; }

    std::size_t& count;
  };

  template <template <class> class Lock, class Job>
  [[gnu::noinline]] std::invoke_result_t<Job> without_gil(Job job) const {
    const User user(*this);
    const nb::gil_scoped_release release;
    const Lock<std::shared_mutex> lock(mutex_);
    return job();
  }

  Abilities abilities_;
  std::uint64_t seed_;
  AnySketch sketch_;
  mutable std::size_t users_without_gil_ = 0;
  mutable std::shared_mutex mutex_;
};

using enum SharedSketch::Work;

}  // namespace sketchline::python
