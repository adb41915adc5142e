// One sketch under parallel ingest, and the way that the lanes share the work on it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <shared_mutex>
#include <vector>

#include "sketchline/any_sketch.h"
#include "sketchline/parallel.h"

namespace sketchline::detail {

/// Fewer keys than this take less time than waking a thread does.
inline constexpr std::size_t min_keys_per_lane = 32 << 10;

/// Either lane 0 fills the sketch and each other lane a copy that is merged in later, or the lanes
/// share the table: they gather hashes, and apply them to each part of it while that part is free.
///
/// Calls that name different lanes may run at once.
class Shards {
 public:
  Shards(Sketch& sketch, std::size_t lanes, bool shared, std::pmr::memory_resource* memory);

  /// The threads and budget, within `options`, that suit one batch whose copies serve no other.
  static ParallelOptions tailor(const Sketch& sketch, std::size_t keys, ParallelOptions options);

  bool takes_weights() const { return takes_weights_; }

  /// Whether `add` needs keys that already carry this sketch's hashes.
  bool needs_hashes() const { return shared_ != nullptr; }
  void add(std::size_t lane, const Keys& keys, const std::uint64_t* weights);

  /// Applies the hashes that a lane still holds back.
  void drain(std::size_t lane);

  /// Moves the copy of lane `from` into lane `into`. Lane 0 is the sketch itself.
  void fold_lane(std::size_t from, std::size_t into);

 private:
  struct alignas(64) Lane {
    std::optional<AnySketch> copy;
    std::vector<std::uint64_t> hashes;
    std::vector<std::uint64_t> weights;  ///< Empty while every weight is 1.
    /// For each part, how many of the hashes it has had. A drain that failed goes on from there.
    std::vector<std::size_t> applied;
    KeyKinds kinds;
    std::uint64_t weight = 0;
    std::mutex part_in_use;  ///< Guards the part that has this lane's number.
  };

  void gather(Lane& lane, const Keys& keys, const std::uint64_t* weights) const;
  void apply(Lane& lane, Part part);

  Sketch& sketch_;
  Adding& adding_;
  /// Null unless the lanes share the table.
  Partitioned* shared_;
  bool takes_weights_;
  std::pmr::memory_resource* memory_;
  std::vector<Lane> lanes_;
  /// Held alone to change the sketch as a whole, and shared to copy its shape or to write a part.
  std::shared_mutex whole_;
};

}  // namespace sketchline::detail
