// What every sketch has in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sketchline/bounds.h"
#include "sketchline/hasher.h"
#include "sketchline/health.h"
#include "sketchline/kind.h"
#include "sketchline/top_keys.h"
#include "sketchline/weight.h"

namespace sketchline {

namespace detail {

struct Access;
class Encoder;
class Target;

/// What parallel ingest needs to know to choose between copying a sketch and sharing it.
struct Sharing {
  /// The most that a copy can grow to.
  std::size_t copy_bytes = 0;
  /// Whether only one thread can add.
  bool serial = false;
  /// Whether threads can write separate parts of one table, through `add_part`.
  bool has_parts = false;
  /// Whether doing so gives the same bytes as a serial add.
  bool parts_are_exact = false;
  /// The weight that can still be added, for a sketch that sums weights.
  std::optional<std::uint64_t> weight_room = {};
  /// Throws if the sketch would refuse these keys; null if it takes any that it can hash.
  void (*require_addable)(const Keys&) = nullptr;
};

/// Part `index` of a table that is cut into `count` equal parts.
struct Part {
  std::size_t index;
  std::size_t count;

  kernels::Range of(std::uint64_t size) const {
    return {size * index / count, size * (index + 1) / count};
  }
};

}  // namespace detail

/// A sketch allows many readers or one writer at a time; docs/embedding.md says which calls
/// allocate. A call that creates, loads or merges either succeeds or throws `Error` and changes
/// nothing. A copy is in system memory, so it may outlive the resource of its source. A move takes
/// the resource along. A sketch that has been moved from may only be assigned to or destroyed.
class Sketch {
 public:
  virtual ~Sketch() = default;

  virtual const Kind& kind() const noexcept = 0;

  virtual Abilities abilities() const noexcept { return kind().abilities; }

  /// The memory that holds the state, beside the object itself.
  virtual std::size_t size_bytes() const noexcept = 0;

  /// Forgets every key, and keeps the parameters.
  void clear() noexcept;

  std::uint64_t seed() const noexcept { return hasher_.seed(); }
  Backend backend() const noexcept { return hasher_.backend(); }
  const Hasher& hasher() const noexcept { return hasher_; }

  /// The kinds of key that have been added, here or to a sketch that was merged in.
  KeyKinds key_kinds() const noexcept { return key_kinds_; }
  bool empty() const noexcept { return !key_kinds_.any(); }

  /// Starts loading the memory that these keys will touch, and returns at once. It acts on a
  /// `BloomFilter`, `CountingBloom`, `CountMin` and dense `HyperLogLog`. Give it keys that
  /// `hasher()` has hashed, and then add or query the same.
  void prefetch(const HashedKey& key) const noexcept { fetch({&key.hash.bits, 1}); }
  void prefetch(const Keys& keys) const;

  /// The sketch in the file format, which is the same on every machine.
  std::vector<std::byte> to_bytes() const;

  /// Writes the same to `bytes` if they have room, and returns how many it needs.
  std::size_t write(std::span<std::byte> bytes) const;

  /// Replaces the file atomically: after a crash it holds the old bytes or the new ones. It keeps
  /// the owner and permissions, and refuses a file that is write-protected or holds anything but a
  /// sketch. A name such as /dev/stdout is written as a stream.
  void save(const std::filesystem::path& path) const;

 protected:
  Sketch(std::uint64_t seed, Backend backend) noexcept : hasher_(seed, backend) {}
  Sketch(const Sketch&) = default;
  Sketch(Sketch&&) = default;
  Sketch& operator=(const Sketch&) = default;
  Sketch& operator=(Sketch&&) = default;

  [[gnu::always_inline]] std::uint64_t hash_of(const KeyRef& key) const noexcept {
    return hasher_.hash(key).bits;
  }
  void record(KeyKinds kinds) noexcept { key_kinds_ |= kinds; }

  /// Records the kinds of a batch that is about to be added. Throws first if it cannot be hashed.
  void admit(const Keys& keys) {
    hasher_.require_hashable(keys);
    record(keys.kinds());
  }

  /// Throws that this kind of sketch cannot do something.
  [[noreturn]] void refuse(const char* action) const;

  /// Throws unless `other` has the same kind and seed, and has held a kind of key in common.
  void require_compatible(const Sketch& other) const;

  /// Checks that `other` is compatible, and merges it in.
  void merge_sketch(const Sketch& other);

  /// For filters; see `FilterOf`.
  virtual void find_each(const Keys& keys, std::span<std::uint8_t> found) const;
  void find_bits(const Keys& keys, std::span<std::uint8_t> bitmap) const;
  std::size_t find_rows(const Keys& keys, std::span<std::uint32_t> rows) const;

 private:
  template <class Self>
  friend class SketchOf;
  friend class AnySketch;
  friend class SlidingWindow;
  friend struct detail::Access;
  friend class detail::Decoder;
  friend class detail::Encoder;
  friend class detail::Target;

  /// Merges another part of the same stream, which may well have had other kinds of key.
  void merge_part(const Sketch& part) {
    merge_state(part);
    record(part.key_kinds_);
  }

  // The operations behind AnySketch and parallel ingest. Those with a default are optional.
  virtual std::unique_ptr<Sketch> clone() const = 0;
  virtual std::unique_ptr<Sketch> empty_copy(std::pmr::memory_resource* memory) const = 0;
  /// Null `weights` means 1 for every key. A kind without weights ignores them.
  virtual void add_batch(const Keys& keys, const std::uint64_t* weights) = 0;
  virtual void add_key(const KeyRef& key, std::uint64_t weight) = 0;
  virtual void merge_state(const Sketch& same_kind) = 0;
  virtual void clear_state() noexcept = 0;
  virtual void encode(detail::Encoder& out) const = 0;
  virtual std::vector<Property> properties() const = 0;
  virtual detail::Sharing sharing() const noexcept = 0;

  /// Tells an empty sketch which part of a stream it will get, so that parts draw differently.
  virtual void begin_part(std::uint64_t /*number*/) noexcept {}
  /// A filter gives this, and every form of lookup follows from it.
  virtual void find(kernels::Hashes hashes, std::uint8_t* found) const;
  virtual void fetch(kernels::Hashes /*hashes*/) const noexcept {}
  virtual void remove_batch(const Keys& keys, std::span<std::uint8_t> removed) = 0;
  virtual void set_time(std::uint64_t time) = 0;
  virtual void reset_time(std::uint64_t time) = 0;
  virtual void allow_batch(std::uint64_t time, const Keys& keys, const std::uint64_t* costs,
                           std::span<std::uint8_t> admitted) = 0;
  virtual std::uint64_t answer_key(const KeyRef& key) const = 0;
  virtual void answer(const Keys& keys, std::span<std::uint64_t> answers) const;
  virtual Bounds distinct(double confidence) const;
  virtual TopKeys list_top(std::size_t count) const;
  virtual Bounds bound_quantile(double q) const;
  virtual std::vector<KeyValue> list_sample() const;
  virtual std::uint64_t total_weight() const;
  /// In the other system's format, for a foreign kind.
  virtual std::vector<std::byte> exported() const { return {}; }
  virtual Health examine(double /*confidence*/) const { return {}; }
  virtual std::optional<std::uint64_t> sized_for() const noexcept { return {}; }

  /// Applies the hashes to one part of the table, beside threads that hold other parts. Returns how
  /// many it took; before the rest, `make_room` must run alone.
  virtual std::size_t add_part(kernels::Hashes hashes, const std::uint64_t* weights,
                               detail::Part part);
  virtual void make_room() {}
  /// Accounts for weight that `add_part` applied.
  virtual void record_weight(std::uint64_t /*weight*/) noexcept {}

  Hasher hasher_;
  KeyKinds key_kinds_;
};

/// Throws what `save` would for this path, so that a long job can fail before it starts.
void require_savable(const std::filesystem::path& path);

namespace detail {

/// Loads a sketch, which must be of the kind `expected` unless that is null.
std::unique_ptr<Sketch> decode(std::span<const std::byte> bytes, const Kind* expected,
                               const Runtime& runtime);
std::unique_ptr<Sketch> load(const std::filesystem::path& path, const Kind* expected,
                             const Runtime& runtime);

}  // namespace detail

/// The calls that are the same for every kind but for its type, `Self`.
template <class Self>
class SketchOf : public Sketch {
 public:
  /// Throws if the bytes are damaged, or hold another kind of sketch.
  static Self from_bytes(std::span<const std::byte> bytes, const Runtime& runtime = {}) {
    return std::move(static_cast<Self&>(*detail::decode(bytes, &Self::description, runtime)));
  }
  static Self load(const std::filesystem::path& path, const Runtime& runtime = {}) {
    return std::move(static_cast<Self&>(*detail::load(path, &Self::description, runtime)));
  }

  /// Adds all that `other` has seen. It needs the same seed and, unless one of the two is empty,
  /// a kind of key in common.
  void merge(const Self& other) { merge_sketch(other); }

  const Kind& kind() const noexcept final { return Self::description; }

 protected:
  using Sketch::Sketch;

 private:
  void add_key(const KeyRef& key, std::uint64_t weight) override {
    Self& self = static_cast<Self&>(*this);
    if constexpr (requires { self.add(key, Weight(weight)); }) {
      self.add(key, weight);
    } else if constexpr (requires {
                           { self.add(key) } -> std::same_as<void>;
                         }) {
      self.add(key);
    } else {
      this->add_batch(std::span(&key, 1), &weight);
    }
  }

  std::uint64_t answer_key(const KeyRef& key) const override {
    const Self& self = static_cast<const Self&>(*this);
    if constexpr (requires { self.contains(key); }) {
      return self.contains(key) ? 1 : 0;
    } else if constexpr (requires { self.estimate(key); }) {
      return self.estimate(key);
    } else {
      std::uint64_t result = 0;
      this->answer(std::span(&key, 1), {&result, 1});
      return result;
    }
  }

  void remove_batch(const Keys& keys, std::span<std::uint8_t> removed) final {
    Self& self = static_cast<Self&>(*this);
    if constexpr (requires { self.remove(keys, removed); }) return self.remove(keys, removed);
    refuse("remove keys");
  }

  void set_time(std::uint64_t time) final {
    Self& self = static_cast<Self&>(*this);
    if constexpr (requires { self.advance_to(time); }) return self.advance_to(time);
    refuse("keep time");
  }

  void reset_time(std::uint64_t time) final {
    Self& self = static_cast<Self&>(*this);
    if constexpr (requires { self.reset_clock(time); }) return self.reset_clock(time);
    refuse("keep time");
  }

  void allow_batch(std::uint64_t time, const Keys& keys, const std::uint64_t* costs,
                   std::span<std::uint8_t> admitted) final {
    Self& self = static_cast<Self&>(*this);
    if constexpr (requires { self.allow(time, keys, admitted); }) {
      if (costs == nullptr) return self.allow(time, keys, admitted);
      return self.allow(time, keys, {costs, keys.size()}, admitted);
    }
    refuse("limit a rate");
  }

  std::unique_ptr<Sketch> clone() const final {
    return std::make_unique<Self>(static_cast<const Self&>(*this));
  }
};

}  // namespace sketchline
