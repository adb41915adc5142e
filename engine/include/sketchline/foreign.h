// Sketches that other systems can read: our own filter and counter, behind their hashes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sketchline/detail/composites/foreign_count.h"
#include "sketchline/detail/families/bloom_based.h"
#include "sketchline/value_type.h"

namespace sketchline {

/// What the other system's bytes do not record. Without it an import can be counted and exported,
/// but takes no keys, and merges only with others that lack it.
struct ImportOptions {
  ValueType value_type = ValueType::unstated;
  /// For `postgres-hll`, which needs it beside a value type. It is 0 unless `hll_hash_*` got one.
  std::optional<std::uint64_t> seed = {};
  Runtime runtime = {};
};

/// The split-block filter of a Parquet column chunk.
///
/// In all four classes a key is converted to the value type, or refused. A batch keeps the keys
/// before a refused one, or most of them. `merge` needs the same value type and parameters.
class ParquetBloom final : public detail::BloomBased<ParquetBloom, Adding, Sharded, Foreign> {
 public:
  /// Give `capacity`, or else `bytes`.
  struct Options {
    /// The column's physical type: `int32`, `int64`, `float32`, `float64` or `bytes`.
    ValueType value_type = ValueType::unstated;
    /// These give a power of two of bytes, up to 128 MB, which every reader takes.
    std::optional<std::uint64_t> capacity = {};
    std::optional<double> fpr = {};
    /// A multiple of 32.
    std::optional<std::uint64_t> bytes = {};
    std::pmr::memory_resource* memory = system_memory();
    Backend backend = {};
  };

  explicit ParquetBloom(const Options& options);

  void add(const KeyRef& key);
  void add(const Keys& keys) { add_batch(keys, nullptr); }

  /// Zero is present if either of its signs is, and NaN, with its many patterns, always is.
  bool contains(const KeyRef& key) const;
  void contains(const Keys& keys, std::span<std::uint8_t> answers) const override;

  static const Kind description;

 private:
  ParquetBloom(ValueType type, detail::BloomTable table, Backend backend) noexcept
      : BloomBased(std::move(table), default_seed, backend), type_(type) {}
  static std::unique_ptr<Sketch> decode(detail::Decoder& in);
  static std::unique_ptr<Sketch> import(std::span<const std::byte> bytes,
                                        const ImportOptions& options);

  std::vector<std::byte> exported() const override;
  bool takes_numbers() const noexcept override { return is_number(type_); }
  void add_batch(const Keys& keys, const std::uint64_t* weights) override;
  KeyUse key_use() const noexcept override { return KeyUse::key; }
  MergeCheck compare_shape(const Sketch& same_kind) const override;
  std::unique_ptr<Sketch> empty_copy(std::pmr::memory_resource* memory) const override;
  void encode(detail::Encoder& out) const override;
  std::vector<Property> properties() const override;

  /// `found` is the answer for these very bits.
  bool may_hold_real(std::uint64_t word, bool found) const;

  ValueType type_;
};

/// What the three foreign HyperLogLogs have in common.
template <class Self>
class ForeignCounter : public SketchOf<Self, Adding, Cardinality, Sharded, Foreign> {
 public:
  explicit ForeignCounter(detail::ForeignCount count)
      : ForeignCounter::SketchOf(count.scheme().seed, count.backend()), count_(std::move(count)) {}

  void add(const KeyRef& key) { this->record(count_.add(key)); }
  void add(const Keys& keys) { add_batch(keys, nullptr); }

  /// For Redis and PostgreSQL, it is the figure that they give.
  double estimate() const { return bounds().estimate; }
  Bounds bounds(double confidence = default_confidence) const final {
    return count_.bounds(confidence);
  }

  std::size_t size_bytes() const noexcept final { return count_.size_bytes(); }

 private:
  std::vector<std::byte> exported() const final { return count_.exported(); }
  std::unique_ptr<Sketch> empty_copy(std::pmr::memory_resource* memory) const final {
    return std::make_unique<Self>(count_.empty_copy(memory));
  }
  void add_batch(const Keys& keys, const std::uint64_t* /*weights*/) final {
    count_.add(keys, [this](KeyKinds kinds) { this->record(kinds); });
  }
  void add_key(const KeyRef& key, std::uint64_t /*weight*/) final { add(key); }
  KeyUse key_use() const noexcept final { return KeyUse::key; }
  MergeCheck compare_shape(const Sketch& other) const final {
    return count_.compare_shape(this->as_self(other).count_);
  }
  void merge_state(const Sketch& other) final { count_.merge(this->as_self(other).count_); }
  void clear_state() noexcept final { count_.clear(); }
  void encode(detail::Encoder& out) const final { count_.encode(out); }
  std::vector<Property> properties() const final { return count_.properties(); }
  std::size_t peak_bytes() const noexcept final {
    return std::size_t{2} << count_.scheme().precision;
  }
  bool takes_numbers() const noexcept final { return is_number(count_.scheme().type); }

  detail::ForeignCount count_;
};

/// The string behind Redis's and Valkey's `PFADD`. Keys are bytes, and an integer is its digits.
class RedisHll final : public ForeignCounter<RedisHll> {
 public:
  using Options = Runtime;

  explicit RedisHll(const Options& options = {});
  using ForeignCounter::ForeignCounter;

  static const Kind description;
};

/// The HLL of Apache DataSketches, as in Spark and Druid. It ignores the empty string, as they do.
/// `merge` accepts any precision, and leaves the lower.
class DataSketchesHll final : public ForeignCounter<DataSketchesHll> {
 public:
  struct Options {
    /// `int64` for any integers, `float64`, `bytes`, or `utf16le` for Druid's strings.
    ValueType value_type = ValueType::unstated;
    /// Their lgK, from 4 to 21.
    std::uint64_t precision = 12;
    std::pmr::memory_resource* memory = system_memory();
    Backend backend = {};
  };

  explicit DataSketchesHll(const Options& options);
  using ForeignCounter::ForeignCounter;

  static const Kind description;
};

/// A value of the postgresql-hll extension. The defaults are its own.
class PostgresHll final : public ForeignCounter<PostgresHll> {
 public:
  struct Options {
    /// That of the `hll_hash_*` function, with `bytes` for text. `hash` is its result itself.
    ValueType value_type = ValueType::unstated;
    /// Its log2m, from 4 to 17.
    std::uint64_t precision = 11;
    /// From 1 to 7. The extension counts rightly only up to 5.
    std::uint64_t regwidth = 5;
    /// -1 for automatic, 0, or a power of two up to 16384.
    std::int64_t expthresh = -1;
    bool sparseon = true;
    std::uint64_t seed = 0;
    std::pmr::memory_resource* memory = system_memory();
    Backend backend = {};
  };

  explicit PostgresHll(const Options& options);
  using ForeignCounter::ForeignCounter;

  static const Kind description;
};

}  // namespace sketchline
