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

/// Owns a sketch of any kind. `->` reaches the calls of `Sketch`, such as `save` and `clear`, and
/// `require` every ability. A call for one that the sketch lacks throws `ErrorCode::unsupported`.
class AnySketch {
 public:
  /// Throws if the kind, a parameter's name or a value is wrong.
  AnySketch(std::string_view kind, const Arguments& arguments, std::uint64_t seed = default_seed,
            const Runtime& runtime = {});

  template <std::derived_from<Sketch> Concrete>
  explicit AnySketch(Concrete sketch) : AnySketch(std::make_unique<Concrete>(std::move(sketch))) {}
  explicit AnySketch(std::unique_ptr<Sketch> sketch) noexcept
      : sketch_(std::move(sketch)),
        adding_(sketch_->as<Adding>()),
        querying_(sketch_->as<Querying>()) {}

  /// A sketch of these keys, also of a kind that takes no more once it is built. Where a capacity
  /// is needed, the default is the number of rows.
  static AnySketch build(const Kind& kind, const Keys& keys, Arguments arguments = {},
                         std::uint64_t seed = default_seed, const Runtime& runtime = {});
  static AnySketch from_bytes(std::span<const std::byte> bytes, const Runtime& runtime = {});
  static AnySketch load(const std::filesystem::path& path, const Runtime& runtime = {});

  AnySketch(const AnySketch& other) : AnySketch(other->clone()) {}
  AnySketch(AnySketch&&) noexcept = default;
  AnySketch& operator=(const AnySketch& other) { return *this = AnySketch(other); }
  AnySketch& operator=(AnySketch&&) noexcept = default;
  ~AnySketch() = default;

  Sketch& operator*() noexcept { return *sketch_; }
  const Sketch& operator*() const noexcept { return *sketch_; }
  Sketch* operator->() noexcept { return sketch_.get(); }
  const Sketch* operator->() const noexcept { return sketch_.get(); }

  const Kind& kind() const noexcept { return sketch_->kind(); }

  /// As in `Sketch`.
  template <class Some>
  bool has() const noexcept {
    return sketch_->has<Some>();
  }
  template <class Some>
  Some& require() {
    if constexpr (std::same_as<Some, Adding>) {
      if (adding_ != nullptr) [[likely]]
        return *adding_;
    }
    return sketch_->require<Some>();
  }
  template <class Some>
  const Some& require() const {
    if constexpr (std::same_as<Some, Querying>) {
      if (querying_ != nullptr) [[likely]]
        return *querying_;
    }
    return sketch_->require<Some>();
  }

  /// The sketch as its own class, or null if it is of another.
  template <std::derived_from<Sketch> Concrete>
  Concrete* get_if() noexcept {
    return &kind() == &Concrete::description ? static_cast<Concrete*>(sketch_.get()) : nullptr;
  }
  template <std::derived_from<Sketch> Concrete>
  const Concrete* get_if() const noexcept {
    return const_cast<AnySketch*>(this)->get_if<Concrete>();
  }

  void add(const Keys& keys) { require<Adding>().add_batch(keys, nullptr); }
  void add(const Keys& keys, Weights weights) {
    require<Weighted>();
    require<Adding>().add_batch(keys, detail::one_for_each(keys, weights));
  }
  /// A kind without weights needs a `weight` of 1.
  void add(const KeyRef& key, Weight weight = 1) {
    if (weight.value() != 1) require<Weighted>();
    require<Adding>().add_key(key, weight.value());
  }
  template <detail::CString P, std::integral N>
  void add(const P& p, N n) = delete;  // Write std::string_view(p, n), or Weight(n).
  void merge(const AnySketch& other) { detail::merge(*sketch_, *other); }

  /// Throws if the sketch is not empty but has never held keys of these kinds. Every call here that
  /// asks about keys checks that.
  void require_held(KeyKinds asked) const;
  /// That check, and then `require`.
  template <class Some>
  const Some& asked_about(KeyKinds kinds) const {
    require_held(kinds);
    return require<Some>();
  }

  /// As in `Querying`, `Membership`, `Frequency` and `Removing`.
  void query(const Keys& keys, std::span<std::uint64_t> answers) const {
    asked_about<Querying>(keys.kinds()).query(keys, answers);
  }
  std::uint64_t query(const KeyRef& key) const {
    if (!key.kind().overlaps(sketch_->key_kinds())) [[unlikely]]
      require_held(key.kind());
    return require<Querying>().query(key);
  }
  void contains(const Keys& keys, std::span<std::uint8_t> found) const {
    asked_about<Membership>(keys.kinds()).contains(keys, found);
  }
  void contains_bitmap(const Keys& keys, std::span<std::uint8_t> bitmap) const {
    asked_about<Membership>(keys.kinds()).contains_bitmap(keys, bitmap);
  }
  std::size_t select(const Keys& keys, std::span<std::uint32_t> rows) const {
    return asked_about<Membership>(keys.kinds()).select(keys, rows);
  }
  CountBounds count_bounds(const KeyRef& key, double confidence = default_confidence) const {
    return asked_about<Frequency>(key.kind()).bounds(key, confidence);
  }
  void remove(const Keys& keys, std::span<std::uint8_t> removed) {
    require_held(keys.kinds());
    require<Removing>().remove(keys, removed);
  }

  /// As in `Timed` and `Limiting`. Empty `costs` are 1 each.
  void advance_to(Time time) { require<Timed>().advance_to(time); }
  void reset_clock(Time time) { require<Timed>().reset_clock(time); }
  void allow(Time time, const Keys& keys, Weights costs, std::span<std::uint8_t> admitted) {
    require<Limiting>().allow_batch(
        time, keys, costs.empty() ? nullptr : detail::one_for_each(keys, costs), admitted);
  }

  /// As in the abilities that answer for the whole stream.
  Bounds distinct(double confidence = default_confidence) const {
    return require<Cardinality>().bounds(confidence);
  }
  TopKeys top(std::size_t count) const { return require<HeavyHitters>().commonest(count); }
  Bounds quantile(double q) const { return require<Quantiles>().quantile_bounds(q); }
  Bounds rank(double value) const { return require<Quantiles>().rank_bounds(value); }
  std::vector<KeyValue> sample() const { return require<Sampling>().sample(); }
  std::uint64_t total() const { return require<Weighted>().total(); }

  /// The number of keys that it was sized for, if it was.
  std::optional<std::uint64_t> capacity() const noexcept {
    return has<FixedCapacity>() ? sketch_->as<FixedCapacity>()->sized_for() : std::nullopt;
  }

  Health health(double confidence = default_confidence) const {
    return sketch_->health(confidence);
  }

  /// The sketch's properties, and then its health.
  std::vector<Property> properties(double confidence = default_confidence) const;

 private:
  std::unique_ptr<Sketch> sketch_;
  /// Looked up once, because a call for one key takes no longer than a lookup does.
  Adding* adding_;
  const Querying* querying_;
};

template <>
detail::Accepted detail::accepted_by<AnySketch>() noexcept;

}  // namespace sketchline
