// The real error of a sketch that is in use.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "sketchline/any_sketch.h"
#include "sketchline/detail/core/base/open_table.h"

namespace sketchline {

/// Owns a filter, Count-Min or distinct counter, and counts a subset of its keys exactly. Their
/// hashes choose them, and stand for them. The subset is halved whenever it outgrows `max_keys`, or
/// takes more than `row_share` of the rows and has keys to spare.
///
/// Tracking never allocates. The const calls may run at once; the others need it alone.
class Monitor {
 public:
  struct Options {
    /// The host's own limit on `Observation::error`. Without one, a Count-Min of any size keeps its
    /// promise, which grows with the total.
    std::optional<double> max_error = {};
    /// From 16 to 2^24. Each takes about 100 bytes.
    std::uint64_t max_keys = 4096;
    /// The most that the subset may take of a long stream's rows. More gives a stream of few keys
    /// narrower intervals, and slower adds. The default is 1/128 for Count-Min, and else 1/1024.
    std::optional<double> row_share = {};
    std::pmr::memory_resource* memory = system_memory();
  };

  struct Observation {
    /// For a filter, the rate on a million made-up keys. For Count-Min, the over-count that all but
    /// a share `delta` of the keys stay within. For a distinct counter, the signed relative error.
    Bounds error;
    /// For a filter, the rate on the absent keys of the subset that went through `query`.
    std::optional<Bounds> lookup_error = {};
    /// What the sketch promises for `error`. A filter that was given its bits promises nothing.
    std::optional<double> promised = {};
    /// Keys of the subset that read as absent or too low. Only a wrong removal should cause any.
    std::uint64_t lost_keys = 0;
    std::uint64_t tracked_keys = 0;
    double tracked_share = 1;
    /// Each is true until there is clear evidence against it.
    bool promise_holds = true;
    bool within_limit = true;

    bool healthy() const { return promise_holds && within_limit; }
  };

  /// The sketch must be empty, since its earlier keys could not be counted.
  explicit Monitor(AnySketch sketch);
  Monitor(AnySketch sketch, const Options& options);

  /// As in `AnySketch`. If an add throws, the subset may miss some keys that the sketch took.
  void add(const KeyRef& key) { add_key(key, 1); }
  void add(const KeyRef& key, Weight weight);
  template <detail::CString P, std::integral N>
  void add(const P& p, N n) = delete;  // Write std::string_view(p, n), or Weight(n).
  void add(const Keys& keys) { add_rows(keys, nullptr); }
  void add(const Keys& keys, Weights weights);
  void remove(const Keys& keys, std::span<std::uint8_t> removed);
  void clear() noexcept;

  /// As in `AnySketch`, and notes the keys that a filter is asked about.
  void query(const Keys& keys, std::span<std::uint64_t> answers);

  /// For saving, and for queries that need not be noted.
  const AnySketch& sketch() const noexcept { return sketch_; }

  /// Reads the whole sketch, so call it now and then. `confidence` is that of each interval.
  Observation observe(double confidence = default_confidence) const;

 private:
  struct Slot {
    std::uint64_t hash;
    std::uint64_t count;
    bool used;

    explicit operator bool() const { return used; }
  };

  void add_key(const KeyRef& key, std::uint64_t weight);
  void add_rows(const Keys& keys, const std::uint64_t* weights);
  /// Calls `apply(first, piece)` for each hashed piece of the keys, and then `note(row, count)` for
  /// its rows in the subset.
  template <class Apply, class Note>
  void track(const Keys& keys, Apply apply, Note note);
  /// The count of a key of the subset. It is null if making room took the key out.
  std::uint64_t* count_of(std::uint64_t hash) noexcept;
  void count_rows(std::size_t rows, std::size_t chosen) noexcept;
  void halve() noexcept;
  std::int64_t rows_per_full_subset() const noexcept {
    return rows_per_tracked_ * static_cast<std::int64_t>(max_keys_);
  }

  /// Calls `visit(count, answer)` for each key of the subset.
  template <class Visit>
  void compare(Visit visit) const;
  void observe_filter(Observation& seen) const;
  void observe_counts(Observation& seen) const;
  void observe_distinct(Observation& seen) const;

  AnySketch sketch_;
  std::optional<double> max_error_;
  std::size_t max_keys_;
  std::size_t fewest_keys_;
  detail::OpenTable<Slot> slots_;
  detail::Vector<Slot> spare_;
  std::size_t size_ = 0;
  unsigned halvings_ = 0;
  /// The subset may take one in so many rows. `spare_rows_` is how far it is ahead of that.
  std::int64_t rows_per_tracked_;
  std::int64_t spare_rows_ = 0;
};

}  // namespace sketchline
