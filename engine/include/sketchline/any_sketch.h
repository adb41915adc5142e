// A sketch whose kind is known only at run time.
#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sketchline/sketch.h"

namespace sketchline {

/// Owns a sketch of any kind. `->` reaches the calls of `Sketch`, such as `save` and `clear`.
/// A call that `abilities()` does not list throws `ErrorCode::unsupported`.
class AnySketch {
 public:
  /// Throws if the kind, a parameter's name or a value is wrong.
  AnySketch(std::string_view kind, const Arguments& arguments, std::uint64_t seed = default_seed,
            const Runtime& runtime = {});

  template <std::derived_from<Sketch> Concrete>
  explicit AnySketch(Concrete sketch) : sketch_(std::make_unique<Concrete>(std::move(sketch))) {}

  static AnySketch from_bytes(std::span<const std::byte> bytes, const Runtime& runtime = {});
  static AnySketch load(const std::filesystem::path& path, const Runtime& runtime = {});

  AnySketch(const AnySketch& other) : sketch_(other.sketch_->clone()) {}
  AnySketch(AnySketch&&) noexcept = default;
  AnySketch& operator=(const AnySketch& other) { return *this = AnySketch(other); }
  AnySketch& operator=(AnySketch&&) noexcept = default;
  ~AnySketch() = default;

  Sketch& operator*() noexcept { return *sketch_; }
  const Sketch& operator*() const noexcept { return *sketch_; }
  Sketch* operator->() noexcept { return sketch_.get(); }
  const Sketch* operator->() const noexcept { return sketch_.get(); }

  const Kind& kind() const noexcept { return sketch_->kind(); }
  Abilities abilities() const noexcept { return sketch_->abilities(); }

  /// The sketch as its own class, or null if it is of another.
  template <std::derived_from<Sketch> Concrete>
  Concrete* get_if() noexcept {
    return &kind() == &Concrete::description ? static_cast<Concrete*>(sketch_.get()) : nullptr;
  }
  template <std::derived_from<Sketch> Concrete>
  const Concrete* get_if() const noexcept {
    return const_cast<AnySketch*>(this)->get_if<Concrete>();
  }

  void add(const Keys& keys) { sketch_->add_batch(keys, nullptr); }
  void add(const Keys& keys, Weights weights);
  /// A kind without weights needs a `weight` of 1.
  void add(const KeyRef& key, Weight weight = 1) {
    if (weight.value() != 1) require_weights();
    sketch_->add_key(key, weight.value());
  }
  template <detail::CString P, std::integral N>
  void add(const P& p, N n) = delete;  // Write std::string_view(p, n), or Weight(n).
  void merge(const AnySketch& other) { sketch_->merge_sketch(*other); }

  /// Writes one answer for each row: 1 or 0 from a filter, an estimated count from a counter.
  /// Throws if the sketch is not empty but has never held keys of these kinds.
  void query(const Keys& keys, std::span<std::uint64_t> answers) const;
  std::uint64_t query(const KeyRef& key) const {
    if (!key.kind().overlaps(sketch_->key_kinds())) [[unlikely]]
      require_held(key.kind());
    return sketch_->answer_key(key);
  }

  /// For filters, as in `FilterOf`. They throw as `query` does.
  void contains(const Keys& keys, std::span<std::uint8_t> found) const {
    as_filter(keys).find_each(keys, found);
  }
  void contains_bitmap(const Keys& keys, std::span<std::uint8_t> bitmap) const {
    as_filter(keys).find_bits(keys, bitmap);
  }
  std::size_t select(const Keys& keys, std::span<std::uint32_t> rows) const {
    return as_filter(keys).find_rows(keys, rows);
  }

  /// As in `CuckooFilter` and `CountingBloom`.
  void remove(const Keys& keys, std::span<std::uint8_t> removed) {
    require_held(keys.kinds());
    sketch_->remove_batch(keys, removed);
  }

  /// As in `SlidingWindow` and `RateLimiter`. Empty `costs` are 1 each.
  void advance_to(std::uint64_t time) { sketch_->set_time(time); }
  void reset_clock(std::uint64_t time) { sketch_->reset_time(time); }
  void allow(std::uint64_t time, const Keys& keys, Weights costs, std::span<std::uint8_t> admitted);

  /// The estimated number of different keys.
  Bounds distinct(double confidence = default_confidence) const {
    return sketch_->distinct(confidence);
  }

  /// The `count` commonest keys.
  TopKeys top(std::size_t count) const { return sketch_->list_top(count); }

  /// The value at index floor(q x (n - 1)) of the sorted values, within bounds that are certain.
  Bounds quantile(double q) const { return sketch_->bound_quantile(q); }

  std::vector<KeyValue> sample() const { return sketch_->list_sample(); }

  /// For a kind that takes weights, their sum. A quantile sketch leaves out those of NaNs.
  std::uint64_t total() const { return sketch_->total_weight(); }

  /// The number of keys that it was sized for, if it was.
  std::optional<std::uint64_t> capacity() const noexcept { return sketch_->sized_for(); }

  /// Reads the whole sketch. `confidence` is for a distinct counter's bound.
  Health health(double confidence = default_confidence) const {
    return sketch_->examine(confidence);
  }

  /// The parameters and the present state of this kind of sketch, with its health.
  std::vector<Property> properties(double confidence = default_confidence) const;

 private:
  friend class SlidingWindow;
  friend struct detail::Access;

  explicit AnySketch(std::unique_ptr<Sketch> sketch) noexcept : sketch_(std::move(sketch)) {}

  void require_held(KeyKinds asked) const;
  void require_weights() const;
  const Sketch& as_filter(const Keys& keys) const;

  std::unique_ptr<Sketch> sketch_;
};

}  // namespace sketchline
