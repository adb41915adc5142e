// What every sketch has in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "sketchline/hasher.h"
#include "sketchline/health.h"
#include "sketchline/kind.h"
#include "sketchline/runtime.h"

namespace sketchline {

namespace detail {
class Decoder;
class Encoder;
[[noreturn]] void refuse(const Kind& kind, const char* lack);
}  // namespace detail

/// A sketch allows many readers or one writer at a time; docs/embedding.md says which calls
/// allocate. A call that creates, loads or merges either succeeds or throws `Error` and changes
/// nothing. A copy is in system memory, so it may outlive the resource of its source. A move takes
/// the resource along. A sketch that has been moved from may only be assigned to or destroyed.
class Sketch {
 public:
  virtual ~Sketch() = default;

  virtual const Kind& kind() const noexcept = 0;
  /// The memory that holds the state, beside the object itself.
  virtual std::size_t size_bytes() const noexcept = 0;
  virtual std::unique_ptr<Sketch> clone() const = 0;
  /// Puts its parameters and state into a file's envelope.
  virtual void encode(detail::Encoder& out) const = 0;
  /// Its parameters and what is cheap to say of its state.
  virtual std::vector<Property> properties() const = 0;
  /// Reads the whole sketch. `confidence` is for a distinct counter's bound.
  virtual Health health(double /*confidence*/) const { return {}; }
  /// Its implementation of the one ability in the set, or null.
  virtual const Ability* find_ability(AbilitySet wanted) const noexcept = 0;

  /// The sketch as one of the interfaces in abilities.h, or null if it lacks that ability.
  template <class Some>
  const Some* as() const noexcept {
    return static_cast<const Some*>(find_ability(ability_set<Some>));
  }
  template <class Some>
  Some* as() noexcept {
    return const_cast<Some*>(std::as_const(*this).as<Some>());
  }
  template <class Some>
  bool has() const noexcept {
    return as<Some>() != nullptr;
  }
  /// The same, but it throws `ErrorCode::unsupported` for an ability that it lacks.
  template <class Some>
  const Some& require() const {
    const Some* const found = as<Some>();
    if (found == nullptr) detail::refuse(kind(), Some::lack);
    return *found;
  }
  template <class Some>
  Some& require() {
    return const_cast<Some&>(std::as_const(*this).require<Some>());
  }

  /// Forgets every key, and keeps the parameters.
  void clear() noexcept;

  std::uint64_t seed() const noexcept { return hasher_.seed(); }
  Backend backend() const noexcept { return hasher_.backend(); }
  const Hasher& hasher() const noexcept { return hasher_; }

  /// The kinds of key that have been added, here or to a sketch that was merged in.
  KeyKinds key_kinds() const noexcept { return key_kinds_; }
  bool empty() const noexcept { return !key_kinds_.any(); }
  /// Notes more of them. Code that changes a sketch through its table must call it.
  void record(KeyKinds kinds) noexcept { key_kinds_ |= kinds; }

  /// Compares kind, seed, kinds of key and shape, and reads no state.
  MergeCheck check_merge(const Sketch& other) const;

  /// Starts loading the memory that these keys will touch, and returns at once. It acts on a
  /// `BloomFilter`, `CountingBloom`, `CountMin` and dense `HyperLogLog`. Give it keys that
  /// `hasher()` has hashed, and then add or query the same.
  void prefetch(const Keys& keys) const;
  void prefetch(const HashedKey& key) const noexcept;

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

  /// Records the kinds of a batch that is about to be added. Throws first if it cannot be hashed.
  void begin_batch(const Keys& keys) {
    hasher_.require_hashable(keys);
    record(keys.kinds());
  }

 private:
  virtual void clear_state() noexcept = 0;

  [[no_unique_address]] Hasher hasher_;
  KeyKinds key_kinds_;
};

/// Throws what `save` would for this path, so that a long job can fail before it starts.
void require_savable(const std::filesystem::path& path);

namespace detail {

/// Throws what `check_merge` finds.
void require_mergeable(const Sketch& sketch, const Sketch& other);
void merge(Sketch& sketch, const Sketch& other);

/// The kinds that a file may hold. Naming them keeps all others out of the program.
struct Accepted {
  /// Null if it may be any of the `others`.
  const Kind* expected;
  /// Those may also be nested in it.
  Kinds others = {};
};

/// Specialised for the classes that hold other kinds.
template <class Self>
Accepted accepted_by() noexcept {
  return {&Self::description};
}

std::unique_ptr<Sketch> decode(std::span<const std::byte> bytes, Accepted accepted,
                               const Runtime& runtime);
std::unique_ptr<Sketch> load(const std::filesystem::path& path, Accepted accepted,
                             const Runtime& runtime);

}  // namespace detail

/// The base of a kind's class, `Self`, which implements the `Interfaces`.
template <class Self, class... Interfaces>
class SketchOf : public Sketch, public Interfaces... {
 public:
  /// Throws if the bytes are damaged, or hold another kind of sketch.
  static Self from_bytes(std::span<const std::byte> bytes, const Runtime& runtime = {}) {
    return std::move(
        static_cast<Self&>(*detail::decode(bytes, detail::accepted_by<Self>(), runtime)));
  }
  static Self load(const std::filesystem::path& path, const Runtime& runtime = {}) {
    return std::move(static_cast<Self&>(*detail::load(path, detail::accepted_by<Self>(), runtime)));
  }

  /// Adds all that `other` has seen. It needs the same seed and, unless one of the two is empty,
  /// a kind of key in common.
  void merge(const Self& other)
    requires std::derived_from<Self, Merging>
  {
    detail::merge(*this, other);
  }

  using Sketch::prefetch;
  void prefetch(const HashedKey& key) const noexcept {
    if constexpr (std::derived_from<Self, Prefetching>)
      static_cast<const Prefetching&>(as_self(*this)).prefetch_hashes({&key.hash.bits, 1});
  }

  const Kind& kind() const noexcept final { return Self::description; }
  std::unique_ptr<Sketch> clone() const final { return std::make_unique<Self>(as_self(*this)); }
  const Ability* find_ability(AbilitySet wanted) const noexcept override {
    return detail::Abilities::find(as_self(*this), wanted);
  }

 protected:
  using Sketch::Sketch;

  /// For a sketch that is known to be of this kind.
  static const Self& as_self(const Sketch& sketch) noexcept {
    return static_cast<const Self&>(sketch);
  }
};

}  // namespace sketchline
