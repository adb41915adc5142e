// Sketches that many threads update and read at once, without locks.
//
// Each takes over a plain sketch, empty or not. A read sees every add that happens before it, and
// any part of those that run beside it. No add or query allocates or waits for another thread.
// `snapshot` gives a plain copy, to save or merge, and may run beside adds too.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "sketchline/bloom_filter.h"
#include "sketchline/count_min.h"
#include "sketchline/hyper_log_log.h"

namespace sketchline {

namespace detail {

/// `KeyKinds` that any thread may add to.
class SharedKinds {
 public:
  explicit SharedKinds(KeyKinds kinds) noexcept { record(kinds); }

  // Writing only what is new keeps the line in every core's cache.
  void record(KeyKinds kinds) noexcept {
    if (kinds.numbers && !numbers_) numbers_ = true;
    if (kinds.strings && !strings_) strings_ = true;
    if (kinds.hashes && !hashes_) hashes_ = true;
  }
  KeyKinds get() const noexcept { return {numbers_, strings_, hashes_}; }

 private:
  std::atomic<bool> numbers_ = false;
  std::atomic<bool> strings_ = false;
  std::atomic<bool> hashes_ = false;
};

}  // namespace detail

/// It never says "absent" for a key whose add has returned, and ends with the bytes of a serial
/// run.
class ConcurrentBloomFilter {
 public:
  explicit ConcurrentBloomFilter(BloomFilter filter) noexcept;

  void add(const KeyRef& key) noexcept;
  void add(const Keys& keys);
  bool contains(const KeyRef& key) const noexcept;
  void contains(const Keys& keys, std::span<std::uint8_t> found) const;
  KeyKinds key_kinds() const noexcept { return kinds_.get(); }
  BloomFilter snapshot() const;

 private:
  BloomFilter filter_;
  const kernels::SharedBloomKernels* kernels_;
  detail::SharedKinds kinds_;
};

/// It never under-counts adds that have returned. Its counters have 64 bits, and its updates are
/// plain whatever the sketch's own rule: two conservative ones could both raise a counter to the
/// same value, and lose an add. The bound is the same for both rules.
class ConcurrentCountMin {
 public:
  /// Throws if the sketch keeps its hottest keys.
  explicit ConcurrentCountMin(CountMin sketch);

  /// Each throws, and changes nothing, if the total would pass 2^64 - 1.
  void add(const KeyRef& key, Weight weight = 1);
  template <detail::CString P, std::integral N>
  void add(const P& p, N n) = delete;  // Write std::string_view(p, n), or Weight(n).
  void add(const Keys& keys) { add_batch(keys, nullptr); }
  void add(const Keys& keys, Weights weights) {
    add_batch(keys, detail::one_for_each(keys, weights));
  }

  std::uint64_t estimate(const KeyRef& key) const noexcept;
  void estimate(const Keys& keys, std::span<std::uint64_t> counts) const;
  /// It includes adds that are under way.
  std::uint64_t total() const noexcept { return total_; }
  KeyKinds key_kinds() const noexcept { return kinds_.get(); }
  CountMin snapshot() const;

 private:
  void add_batch(const Keys& keys, const std::uint64_t* weights);
  void reserve(std::uint64_t weight);

  CountMin sketch_;
  detail::SharedKinds kinds_;
  /// Every add writes it, so it has a line to itself.
  alignas(64) std::atomic<std::uint64_t> total_;
};

/// It is dense, and ends with the bytes of a serial run on a dense sketch.
class ConcurrentHyperLogLog {
 public:
  explicit ConcurrentHyperLogLog(HyperLogLog sketch = HyperLogLog());

  void add(const KeyRef& key) noexcept;
  void add(const Keys& keys);
  double estimate() const noexcept;
  Bounds bounds(double confidence = default_confidence) const;
  HyperLogLog snapshot() const;

 private:
  HyperLogLog sketch_;
  detail::SharedKinds kinds_;
  /// As in the plain sketch. Registers only rise, so any value that was once true is safe.
  std::atomic<unsigned> floor_ = 0;
};

}  // namespace sketchline
