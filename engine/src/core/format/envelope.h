// The file format's envelope, which every kind shares. docs/file-format.md specifies it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "core/format/bytes.h"
#include "sketchline/detail/core/base/buffer.h"
#include "sketchline/key.h"
#include "sketchline/runtime.h"

namespace sketchline::detail {

bool starts_as_sketch(std::span<const std::byte> file);

/// A file records a kind as its place here, from 1. A new one goes at the end.
inline constexpr auto stored_kinds = std::to_array<std::string_view>(
    {"bloom", "count-min", "hll", "exaloglog", "top-k", "ddsketch", "t-digest", "reservoir",
     "cuckoo", "counting-bloom", "scalable-bloom", "window", "rate-limiter", "grouped",
     "parquet-bloom", "redis-hll", "datasketches-hll", "postgres-hll"});

/// What a file's header says of its sketch.
struct Identity {
  std::string_view kind;
  /// Whether it has the hash of another system.
  bool is_foreign = false;
  KeyKinds key_kinds = {};
  std::uint64_t seed = 0;
};

/// A sketch on its way to bytes. Its kind puts the parameters, and supplies the state.
class Encoder : public ByteWriter {
 public:
  /// Comes after all the rest but `file_size` and `write`.
  void finish(const Identity& identity);

  /// The state starts with these bytes of the sketch itself.
  void borrow_state(std::span<const std::byte> table) { table_ = table; }
  /// The rest of the state.
  ByteWriter& state() { return state_; }

  using Append = std::function<void(std::span<const std::byte>)>;
  /// The state ends with `size` bytes that are too many to hold, and that `write` makes on demand.
  void defer_state(std::size_t size, std::function<void(const Append&)> write) {
    deferred_size_ = size;
    write_deferred_ = std::move(write);
  }

  std::size_t file_size() const;
  void write(const Append& append) const;

 private:
  ByteWriter header_;
  std::span<const std::byte> table_;
  ByteWriter state_;
  std::size_t deferred_size_ = 0;
  std::function<void(const Append&)> write_deferred_;
};

/// A file whose envelope and checksum are sound. Its kind gets the parameters, and checks the rest.
class Envelope : public ByteReader {
 public:
  struct Opening {
    bool borrows = false;
    bool verifies = true;
  };

  Envelope(std::span<const std::byte> file, const Runtime& runtime, Opening opening);

  /// The state, once every parameter has been read. It may lie at any address.
  std::span<const std::byte> state() const;

  /// Whether the sketch is for a view, and so will only be read.
  bool borrows() const { return borrows_; }
  /// Part of the state as the sketch's own: a copy, unless it borrows.
  Buffer keep(std::span<const std::byte> table) const {
    return borrows_ ? Buffer::borrow(table) : Buffer(table.size(), runtime_.memory, table);
  }

  const Identity& identity() const { return identity_; }
  std::uint64_t seed() const { return identity_.seed; }
  const Runtime& runtime() const { return runtime_; }

 private:
  std::span<const std::byte> state_;
  Identity identity_;
  Runtime runtime_;
  bool borrows_;
};

}  // namespace sketchline::detail
