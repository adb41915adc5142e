#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "sketchline/detail/core/base/vector.h"
#include "sketchline/hyper_log_log.h"
#include "sketchline/value_type.h"

namespace sketchline {

struct ImportOptions;

namespace foreign {
struct CounterFormat;
}

namespace detail {

/// The state of another system's HyperLogLog: a list of its own hashes while they are few, as that
/// system has it, and then our registers.
class ForeignCount {
 public:
  /// All that must agree for a key to have one effect in two sketches.
  struct Scheme {
    ValueType type = ValueType::unstated;
    std::uint64_t seed = 0;
    unsigned precision = 0;
    /// These are for postgresql-hll: the bits of a register, and the third byte of its header.
    unsigned register_bits = 0;
    std::uint8_t cutoffs = 0;

    bool operator==(const Scheme&) const = default;
  };

  ForeignCount(const foreign::CounterFormat& format, const Scheme& scheme, const Runtime& runtime);
  static ForeignCount import(const foreign::CounterFormat& format, std::span<const std::byte> bytes,
                             const ImportOptions& options);
  static ForeignCount decode(const foreign::CounterFormat& format, Decoder& in);
  ForeignCount empty_copy(std::pmr::memory_resource* memory) const {
    return {*format_, scheme_, {memory, backend_}};
  }

  /// Calls `record` with the kind of the keys that it has taken.
  void add(const Keys& keys, const std::function<void(KeyKinds)>& record);
  /// Returns the kind of the key, if it has taken it.
  KeyKinds add(const KeyRef& key);
  MergeCheck compare_shape(const ForeignCount& other) const;
  void merge(const ForeignCount& other);
  void clear() noexcept;

  Bounds bounds(double confidence) const;
  std::vector<std::byte> exported() const;
  void encode(Encoder& out) const;

  const Scheme& scheme() const noexcept { return scheme_; }
  Backend backend() const noexcept { return backend_; }
  KeyKinds key_kinds() const noexcept;
  std::vector<Property> properties() const;
  std::size_t size_bytes() const noexcept {
    return bytes_of(listed_) + (registers_ ? registers_->size_bytes() : 0);
  }

 private:
  void add_hashes(kernels::Hashes hashes);
  void leave_list();
  void raise(HyperLogLog& registers, kernels::Hashes hashes) const;

  const foreign::CounterFormat* format_;
  Scheme scheme_;
  Backend backend_;
  /// In ascending order.
  Vector<std::uint64_t> listed_;
  std::optional<HyperLogLog> registers_;
};

}  // namespace detail
}  // namespace sketchline
