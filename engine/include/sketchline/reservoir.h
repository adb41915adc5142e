// A random sample of a stream.
#pragma once

#include <cstdint>
#include <vector>

#include "sketchline/detail/core/keys/key_store.h"
#include "sketchline/guarantee.h"
#include "sketchline/sketch.h"

namespace sketchline {

/// Draws `capacity` rows without replacement. Without weights, every row has the same chance. With
/// them, each draw takes a row that is left with a chance in proportion to its weight.
///
/// The seed and the stream decide the sample. A batch costs time only for the rows that enter it.
/// `merge` gives a fair sample of both streams, whatever their lengths and seeds, and leaves the
/// lower capacity.
class Reservoir final : public SketchOf<Reservoir, Adding, Weighted, Sampling, Sharded> {
 public:
  struct Options {
    /// From 1 to 2^32. Memory is taken as rows arrive.
    std::uint64_t capacity = 1000;
    std::uint64_t seed = default_seed;
    std::pmr::memory_resource* memory = system_memory();
    Backend backend = {};
  };

  Reservoir();
  explicit Reservoir(const Options& options);
  Reservoir(const Reservoir&) = default;
  Reservoir(Reservoir&&) noexcept = default;
  Reservoir& operator=(const Reservoir& other) { return *this = Reservoir(other); }
  Reservoir& operator=(Reservoir&&) noexcept = default;

  /// Null rows and rows of weight 0 are never drawn. Throws, and changes nothing, if the total
  /// would pass 2^64 - 1. If there is no memory to grow, the rows before that point are in the
  /// stream.
  void add(const KeyRef& key, Weight weight = 1);
  template <detail::CString P, std::integral N>
  void add(const P& p, N n) = delete;  // Write std::string_view(p, n), or Weight(n).
  void add(const Keys& keys) { add_batch(keys, nullptr); }
  void add(const Keys& keys, Weights weights) {
    add_batch(keys, detail::one_for_each(keys, weights));
  }

  /// In the order of the stream, in which a merged sketch's rows come last.
  std::vector<KeyValue> sample() const override;

  /// The number of rows, or the sum of their weights.
  std::uint64_t total() const noexcept override { return total_; }
  std::uint64_t capacity() const noexcept { return capacity_; }
  std::size_t size_bytes() const noexcept override { return bytes_of(rows_) + keys_.size_bytes(); }

  static const Kind description;

 private:
  struct Row {
    /// When it would be drawn: an exponential variable with its weight as the rate.
    double time;
    /// The weight that came before it.
    std::uint64_t position;
    std::uint64_t weight;
    detail::StoredKey key;

    bool operator<(const Row& other) const {
      return time != other.time ? time < other.time : position < other.position;
    }
  };

  static std::unique_ptr<Sketch> decode(detail::Decoder& in);
  static Plan plan_sketch(Arguments arguments, const PlanOptions& options);

  std::unique_ptr<Sketch> empty_copy(std::pmr::memory_resource* memory) const override;
  void add_batch(const Keys& keys, const std::uint64_t* weights) override;
  void merge_state(const Sketch& same_kind) override;
  void clear_state() noexcept override;
  void encode(detail::Encoder& out) const override;
  std::vector<Property> properties() const override;
  void add_key(const KeyRef& key, std::uint64_t weight) override { add(key, weight); }
  KeyUse key_use() const noexcept override { return KeyUse::key; }
  MergeCheck compare_shape(const Sketch& other) const override {
    return {capacity_ == as_self(other).capacity_};
  }
  bool needs_same_seed() const noexcept override { return false; }
  /// The keys are taken to have 64 bytes each.
  std::size_t peak_bytes() const noexcept override { return capacity_ * (sizeof(Row) + 128); }
  bool depends_on_order() const noexcept override { return true; }
  void begin_shard(std::uint64_t number) noexcept override;

  /// The weight of the rows that were not drawn.
  std::uint64_t dropped_weight() const noexcept;
  void replay(const Reservoir& whole);
  void redraw_with(const Reservoir& other);
  /// The rows of a side of a merge in a new order of drawing, as a heap with the first on top.
  std::vector<Row> reshuffled(const Reservoir& side, std::uint64_t salt, bool is_second) const;

  /// Counts the weight and returns true, unless the skip ends within it.
  bool pass_over(std::uint64_t weight) noexcept;
  void offer(const KeyRef& key, std::uint64_t weight);
  void draw_skip() noexcept;
  void free_dropped_keys() noexcept;
  std::vector<Row> in_stream_order() const;

  /// A heap, with the latest time on top.
  detail::Vector<Row> rows_;
  detail::KeyStore keys_;
  std::uint64_t capacity_;
  std::uint64_t total_ = 0;
  std::uint64_t random_;
  /// The weight to pass over before a row enters, as a whole number and a fraction.
  std::uint64_t skip_ = 0;
  double skip_fraction_ = 0;
  std::uint64_t dropped_bytes_ = 0;
};

}  // namespace sketchline
