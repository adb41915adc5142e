// What sketches can do: one small interface for each ability. A kind has those that it derives
// from. Each `lack` ends the message "a sketch of kind ..." for one that does not.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sketchline/bounds.h"
#include "sketchline/error.h"
#include "sketchline/top_keys.h"
#include "sketchline/weight.h"

namespace sketchline {

class AnySketch;
class Sketch;

/// A time in any unit, or a sequence number.
using Time = std::uint64_t;

struct Ability {
  virtual ~Ability() = default;
};

// ---- Changing a sketch ----

/// What an add reads of each key.
enum class KeyUse : std::uint8_t { hash, hash_and_key, key, number };

struct Adding : Ability {
  static constexpr auto lack = "needs the group of each key, or all its keys at once";
  /// Null `weights` means 1 for every key. A sketch that is not `Weighted` ignores weights.
  virtual void add_batch(const Keys& keys, const std::uint64_t* weights) = 0;
  virtual void add_key(const KeyRef& key, std::uint64_t weight) = 0;
  virtual KeyUse key_use() const noexcept { return KeyUse::hash; }
};

struct Deduplicating : Adding {
  static constexpr auto lack = "cannot tell which keys are new";
  /// Adds the keys in order, and writes 1 to `is_new[i]` if `keys[i]` certainly had not been added
  /// before, even earlier in this batch. Null keys give 0.
  virtual void add_if_new(const Keys& keys, std::span<std::uint8_t> is_new) = 0;
};

/// Each add of one key takes more room, so an add or a merge may find none.
struct Multiset : Adding {
  static constexpr auto lack = "holds no copies of keys";
  /// Adds in order, and writes 1 to `added[i]` if `keys[i]` had room. Null keys give 0.
  virtual void add(const Keys& keys, std::span<std::uint8_t> added) = 0;
  /// The copies of `key`. It may be too high, but never too low.
  virtual unsigned count(const KeyRef& key) const noexcept = 0;
};

struct Weighted : Ability {
  static constexpr auto lack = "takes no weights, and keeps no total";
  /// The exact sum of the weights.
  virtual std::uint64_t total() const = 0;
  /// The weight that can still be added.
  virtual std::uint64_t weight_room() const { return ~total(); }
};

struct Removing : Ability {
  static constexpr auto lack = "cannot remove keys";
  /// Removes in order, and writes 0 for each key that is null or certainly was not there.
  virtual void remove(const Keys& keys, std::span<std::uint8_t> removed) = 0;
};

struct Folding : Ability {
  static constexpr auto lack = "cannot be folded";
  /// Shrinks as far as the rate `fpr` allows, by default the one that was asked for.
  virtual void fold(std::optional<double> fpr) = 0;
};

// ---- Combining sketches ----

struct MergeCheck {
  /// Whether the two have the same sizes and layout. Some kinds merge without that.
  bool same_shape = false;
  /// What a merge would throw, unless it succeeds or runs out of room.
  std::optional<Error> error = {};
};

/// The steps behind `Sketch::check_merge` and `merge`. Each `other` is of the same kind.
struct Merging : Ability {
  static constexpr auto lack = "cannot be merged; use another, such as bloom with one capacity";
  virtual MergeCheck compare_shape(const Sketch& other) const = 0;
  /// The shapes must allow it.
  virtual void merge_state(const Sketch& other) = 0;
  virtual bool needs_same_seed() const noexcept { return true; }
};

/// Copies can each take a part of a stream, and always merge again. Threads, windows and groups
/// need that.
struct Sharded : Merging {
  static constexpr auto lack = "cannot be split into shards";
  virtual std::unique_ptr<Sketch> empty_copy(std::pmr::memory_resource* memory) const = 0;
  /// About the most that a copy grows to.
  virtual std::size_t peak_bytes() const noexcept = 0;
  /// Whether merged shards have other bytes than one sketch of the whole stream.
  virtual bool depends_on_order() const noexcept { return false; }
  /// Tells an empty shard which it is, so that shards draw different random numbers.
  virtual void begin_shard(std::uint64_t /*number*/) noexcept {}
};

/// Part `index` of something that is cut into `count` equal parts.
struct Part {
  std::size_t index;
  std::size_t count;

  kernels::Range of(std::uint64_t size) const {
    return {size * index / count, size * (index + 1) / count};
  }
};

/// Threads can also write separate parts of one table.
struct Partitioned : Sharded {
  static constexpr auto lack = "has no table that threads can share";
  /// Returns how many hashes it took. Before the rest, `make_room` must run alone.
  virtual std::size_t add_part(kernels::Hashes hashes, const std::uint64_t* weights, Part part) = 0;
  virtual void make_room() {}
  /// Accounts for weight that `add_part` applied.
  virtual void record_weight(std::uint64_t /*weight*/) noexcept {}
};

struct Intersecting : Ability {
  static constexpr auto lack = "cannot be intersected, as a bloom can";
  /// Keeps every key that both hold. It has the same needs as a merge.
  virtual void intersect(const Sketch& other) = 0;
};

// ---- Questions about keys ----

struct Querying : Ability {
  static constexpr auto lack = "cannot be asked about a key";
  /// 1 or 0 from a filter, and a count that is never too low from a counter. Null keys give 0.
  virtual std::uint64_t query(const KeyRef& key) const = 0;
  virtual void query(const Keys& keys, std::span<std::uint64_t> answers) const = 0;
};

/// A null key is never found. None of these allocates.
struct Membership : Querying {
  static constexpr auto lack = "is not a filter";
  /// Writes 1 to `found[i]` if `keys[i]` may have been added, 0 if it certainly was not.
  virtual void contains(const Keys& keys, std::span<std::uint8_t> found) const = 0;
  /// The same as bits, from the lowest of each byte, as in Arrow. `bitmap` needs a bit for each
  /// key. Those that are left in its last byte are cleared.
  void contains_bitmap(const Keys& keys, std::span<std::uint8_t> bitmap) const;
  /// Writes the rows of the keys that may have been added, in order, and returns how many. `rows`
  /// needs a place for each key.
  std::size_t select(const Keys& keys, std::span<std::uint32_t> rows) const;
  void query(const Keys& keys, std::span<std::uint64_t> answers) const final;
  using Querying::query;
};

struct Frequency : Querying {
  static constexpr auto lack = "keeps no count for each key";
  /// The upper bound is certain.
  virtual CountBounds bounds(const KeyRef& key, double confidence) const = 0;
};

struct Prefetching : Ability {
  static constexpr auto lack = "cannot prefetch";
  virtual void prefetch_hashes(kernels::Hashes hashes) const noexcept = 0;
};

// ---- Questions about the whole stream ----

struct Cardinality : Ability {
  static constexpr auto lack = "cannot count distinct keys";
  /// The estimated number of different keys.
  virtual Bounds bounds(double confidence) const = 0;
};

struct Overlap : Cardinality {
  static constexpr auto lack = "cannot estimate a shared count, as hll and exaloglog can";
  /// The estimated number of keys in both. It has the same needs as a merge.
  virtual Bounds estimate_intersection(const Sketch& other, double confidence) const = 0;
};

struct HeavyHitters : Ability {
  static constexpr auto lack = "keeps no commonest keys; use top-k, or count-min with a top";
  /// The mistake that a list must not make.
  enum class Avoid : std::uint8_t { false_negatives, false_positives };
  /// The `count` commonest keys, or as many as it keeps.
  virtual TopKeys commonest(std::size_t count) const = 0;
  /// The keys with more than `share` of the total weight. Throws if false negatives must be avoided
  /// but keys of that weight may have been dropped.
  virtual TopKeys above(double share, Avoid avoid) const = 0;
};

/// The bounds are certain. Both throw if there are no values.
struct Quantiles : Ability {
  static constexpr auto lack = "has no quantiles";
  /// The value at index floor(q x (n - 1)) of the sorted values.
  virtual Bounds quantile_bounds(double q) const = 0;
  /// The share of the values that are at most `value`.
  virtual Bounds rank_bounds(double value) const = 0;
};

struct Sampling : Ability {
  static constexpr auto lack = "keeps no sample";
  virtual std::vector<KeyValue> sample() const = 0;
};

/// Its error grows once it holds more different keys than it was sized for.
struct FixedCapacity : Ability {
  static constexpr auto lack = "has no capacity";
  /// Nothing if it was given its size in another way.
  virtual std::optional<std::uint64_t> sized_for() const noexcept = 0;
};

// ---- Time, groups and other systems ----

/// Keys that are given no time arrive at its clock.
struct Timed : Ability {
  static constexpr auto lack = "cannot keep time";
  /// Moves the clock forward by any amount. An earlier time leaves it.
  virtual void advance_to(Time time) = 0;
  /// Sets the clock, even back. Every key that it holds counts as arriving at that time.
  virtual void reset_clock(Time time) = 0;
};

struct Windowed : Timed {
  static constexpr auto lack = "is not a window";
  /// One time for each key. All are checked before any key is added.
  virtual void add(std::span<const Time> times, const Keys& keys) = 0;
};

struct Limiting : Timed {
  static constexpr auto lack = "cannot limit a rate";
  /// Decides in order, and writes 1 for each request that is admitted. Null keys give 0. Null
  /// `costs` means 1 for every key.
  virtual void allow_batch(Time time, const Keys& keys, const std::uint64_t* costs,
                           std::span<std::uint8_t> admitted) = 0;
  /// What the key could be admitted now.
  virtual std::uint64_t remaining(const KeyRef& key) const = 0;
};

/// `Grouped` describes these.
struct Grouping : Ability {
  static constexpr auto lack = "has no groups";
  virtual void add(const Keys& groups, const Keys& keys) = 0;
  virtual void add(const Keys& groups, const Keys& keys, Weights weights) = 0;
  virtual std::optional<AnySketch> get(const KeyRef& group) const = 0;
  virtual void for_each(const std::function<void(const Key&, const AnySketch&)>& visit) const = 0;
  virtual const AnySketch& model() const noexcept = 0;
  virtual KeyKinds name_kinds() const noexcept = 0;
  virtual const std::string& by() const noexcept = 0;
  virtual void set_by(std::string columns) = 0;
};

/// It converts keys to one type, and hashes them as another system does.
struct Foreign : Ability {
  static constexpr auto lack = "is not another system's";
  /// The bytes that the other system reads.
  virtual std::vector<std::byte> exported() const = 0;
  /// Whether that type is a number.
  virtual bool takes_numbers() const noexcept = 0;
};

/// Its stored state can be queried where it lies, through a `View`.
struct Viewable : Ability {
  static constexpr auto lack = "cannot be queried in place; load it";
};

/// One bit for each ability.
using AbilitySet = std::uint64_t;

namespace detail {

template <class... All>
struct AbilityList {
  template <class... Some>
  static constexpr AbilitySet set_of = [] {
    AbilitySet set = 0;
    ((set = 2 * set + (OneOf<All, Some...> ? 1 : 0)), ...);
    return set;
  }();

  template <class Self>
  static constexpr AbilitySet implemented_by =
      ((std::derived_from<Self, All> ? set_of<All> : 0) | ...);

  template <class Self>
  static const Ability* find(const Self& sketch, AbilitySet wanted) noexcept {
    const Ability* found = nullptr;
    const auto offer = [&]<class One>(One* /*type*/) {
      if constexpr (std::derived_from<Self, One>) {
        if (wanted == set_of<One>) found = static_cast<const One*>(&sketch);
      }
    };
    (offer(static_cast<All*>(nullptr)), ...);
    return found;
  }
};

using Abilities =
    AbilityList<Adding, Deduplicating, Multiset, Weighted, Removing, Folding, Merging, Sharded,
                Partitioned, Intersecting, Querying, Membership, Frequency, Prefetching,
                Cardinality, Overlap, HeavyHitters, Quantiles, Sampling, FixedCapacity, Timed,
                Windowed, Limiting, Grouping, Foreign, Viewable>;

}  // namespace detail

template <std::derived_from<Ability>... Some>
inline constexpr AbilitySet ability_set = detail::Abilities::set_of<Some...>;

}  // namespace sketchline
