// What the distinct counters have in common.
#pragma once

#include <cstdint>

#include "sketchline/detail/core/base/buffer.h"
#include "sketchline/guarantee.h"
#include "sketchline/sketch.h"

namespace sketchline {

namespace detail {
/// Specialised for each counter: the `Type` of its registers, and how one hash raises them.
template <class Counter>
struct Register;
}  // namespace detail

/// A counter starts sparse and all but exact, and allocates as it grows. Past 3 keys for each 16
/// bytes of its registers it turns dense, and allocates no more. Its bytes do not depend on the
/// order of adds or merges. `merge` accepts any precision, and leaves the lower of the two.
template <class Self>
class DistinctCounter : public SketchOf<Self, Adding, Overlap, Sharded> {
  using Register = typename detail::Register<Self>::Type;

 public:
  static constexpr int min_precision = 4;
  static constexpr int max_precision = 21;

  void add(const KeyRef& key) { add(this->hasher().prepare(key)); }
  void add(const HashedKey& key) {
    const std::uint64_t hash = this->hasher().bits_of(key);
    if (dense_) [[likely]] {
      detail::Register<Self>::raise(table_.data<Register>(), precision_, hash);
    } else {
      add_hash(hash);
    }
    this->record(key.kind);
  }

  /// Null keys are skipped. If there is no memory to grow, the keys before that point are counted.
  void add(const Keys& keys) { add_batch(keys, nullptr); }

  /// The estimated number of different keys.
  double estimate() const noexcept;
  Bounds bounds(double confidence = default_confidence) const final;

  /// The estimated number of keys in both sketches, by inclusion-exclusion. The error grows with
  /// the union, so it swamps a small overlap of large sets. Makes a copy for the union.
  Bounds estimate_intersection(const Sketch& other,
                               double confidence = default_confidence) const final;

  int precision() const noexcept { return precision_; }
  bool dense() const noexcept { return dense_; }
  std::size_t size_bytes() const noexcept final { return table_.size(); }

  /// Leaves the sparse form at once.
  void make_dense();
  /// Empty while it is sparse, and in a view. A register may only be raised.
  std::span<Register> registers() noexcept {
    return dense_ && !stored_ ? table_.as<Register>() : std::span<Register>();
  }
  std::span<const Register> registers() const noexcept {
    return const_cast<DistinctCounter*>(this)->registers();
  }

 protected:
  DistinctCounter(int precision, bool dense, std::uint64_t seed, const Runtime& runtime);
  DistinctCounter(const DistinctCounter& other);
  DistinctCounter(DistinctCounter&&) noexcept = default;
  DistinctCounter& operator=(DistinctCounter&&) noexcept = default;

  static std::unique_ptr<Sketch> decode(detail::Decoder& in);
  static Plan plan_sketch(Arguments arguments, const PlanOptions& options);

 private:
  std::unique_ptr<Sketch> empty_copy(std::pmr::memory_resource* memory) const final;
  void add_batch(const Keys& keys, const std::uint64_t* weights) final;
  void merge_state(const Sketch& same_kind) final;
  void clear_state() noexcept final;
  void encode(detail::Encoder& out) const final;
  std::vector<Property> properties() const final;
  Health health(double confidence) const final;
  void add_key(const KeyRef& key, std::uint64_t /*weight*/) final { add(key); }
  MergeCheck compare_shape(const Sketch& other) const final {
    return {precision_ == this->as_self(other).precision()};
  }
  std::size_t peak_bytes() const noexcept final { return sizeof(Register) << precision_; }

  /// Fills an empty sketch from the state in a file.
  void restore(std::span<const std::byte> state);
  void add_hash(std::uint64_t hash);
  /// Returns how many hashes the sparse table had room for.
  std::size_t add_coupons(kernels::Hashes hashes) noexcept;
  std::size_t free_coupons() const noexcept;
  /// Whether the sparse table can take the coupons of another without growing.
  bool has_room_for(const DistinctCounter& other) noexcept;
  void add_hashes(kernels::Hashes hashes);
  /// Adds hashes that stand for all that `other` holds. It has at least this precision.
  void absorb(const DistinctCounter& other);
  /// The same keys in another form. A sparse one starts with room for `coupons`.
  Self rebuilt(unsigned precision, bool dense, std::size_t coupons) const;

  detail::Buffer table_;
  std::uint32_t coupons_ = 0;
  std::uint32_t adds_since_floor_ = 0;
  /// No hash with fewer trailing zeros can change a register.
  std::uint8_t floor_ = 0;
  std::uint8_t precision_;
  bool starts_dense_;
  bool dense_;
  /// In a view, the table is the state as a file has it.
  bool stored_ = false;
};

}  // namespace sketchline
