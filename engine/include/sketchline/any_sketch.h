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
  void merge(const AnySketch& other) { sketch_->merge_sketch(*other); }

  /// Writes one answer for each row: 1 or 0 from a filter, an estimated count from a counter.
  /// Throws if the sketch is not empty but has never held keys of these kinds.
  void query(const Keys& keys, std::span<std::uint64_t> answers) const;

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

  /// The parameters and the present state of this kind of sketch.
  std::vector<Property> properties() const { return sketch_->properties(); }

 private:
  friend class SlidingWindow;
  friend struct detail::Access;

  explicit AnySketch(std::unique_ptr<Sketch> sketch) noexcept : sketch_(std::move(sketch)) {}

  std::unique_ptr<Sketch> sketch_;
};

}  // namespace sketchline
