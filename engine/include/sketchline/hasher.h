// Hashing keys once for several sketches, or ahead of time.
#pragma once

#include <cstdint>
#include <span>

#include "sketchline/backend.h"
#include "sketchline/keys.h"

namespace sketchline {

/// A constant, so that sketches made apart can merge. Bounds assume that keys were chosen without
/// knowledge of the seed: use a secret one where an adversary picks the keys.
inline constexpr std::uint64_t default_seed = 0;

/// A key's hash under some seed. It is the same on every machine.
struct Hash {
  std::uint64_t bits;

  bool operator==(const Hash&) const = default;
};

/// One key that was hashed ahead of its use. A sketch with another seed refuses it.
struct HashedKey {
  Hash hash;
  std::uint64_t seed;
  KeyKinds kind;
};

/// The hash function of every sketch with a given seed. Never allocates; safe from any thread.
class Hasher {
 public:
  explicit Hasher(std::uint64_t seed = default_seed, Backend backend = {}) noexcept
      : salts_(seed), backend_(backend) {}

  [[gnu::always_inline]] Hash hash(const KeyRef& key) const noexcept {
    return {key.is_number() ? kernels::hash_number(key.number(), salts_)
                            : kernels::hash_bytes(key.text(), salts_.seed)};
  }

  [[gnu::always_inline]] HashedKey prepare(const KeyRef& key) const noexcept {
    return {hash(key), seed(), key.kind()};
  }

  /// Writes a hash for each row to `hashes`, and returns `keys` with them attached, so that
  /// sketches with this seed need not hash again. The result borrows both arguments.
  Keys hash(const Keys& keys, std::span<Hash> hashes) const;

  /// Stands for keys of the given kinds that this seed hashed earlier, when only their hashes were
  /// kept. A sketch with another seed refuses the result.
  Keys adopt(std::span<const Hash> hashes, KeyKinds kinds) const;

  std::uint64_t seed() const noexcept { return salts_.seed; }
  Backend backend() const noexcept { return backend_; }

  /// Throws if `keys` are only hashes, and those of another seed.
  void require_hashable(const Keys& keys) const {
    const detail::KeyColumn& column = keys.column();
    if (column.layout == detail::KeyColumn::Layout::hashes_only && column.seed != seed())
      refuse_seed();
  }

  /// Throws if the key was hashed with another seed.
  std::uint64_t bits_of(const HashedKey& key) const {
    if (key.seed != seed()) [[unlikely]]
      refuse_seed();
    return key.hash.bits;
  }

  /// Writes the hashes of at most `kernels::max_chunk` rows from `first` on.
  void hash_rows(const Keys& keys, std::size_t first, std::span<std::uint64_t> out) const {
    const detail::KeyColumn& column = keys.column();
    if (column.layout != detail::KeyColumn::Layout::numbers)
      return hash_other_rows(keys, first, out);
    backend_.select(kernels::hash_kernels)
        .numbers[static_cast<std::size_t>(column.number_type)](column.at<char>(first), salts_, out);
  }

 private:
  [[noreturn]] static void refuse_seed();
  void hash_other_rows(const Keys& keys, std::size_t first, std::span<std::uint64_t> out) const;

  kernels::Salts salts_;
  Backend backend_;
};

}  // namespace sketchline
