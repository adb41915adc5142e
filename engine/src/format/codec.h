// The file format's envelope, which every kind shares. docs/file-format.md specifies it.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/fail.h"
#include "sketchline/detail/buffer.h"
#include "sketchline/sketch.h"

namespace sketchline::detail {

static_assert(std::endian::native == std::endian::little,
              "Files hold tables as they lie in memory, so the CPU must be little-endian.");

/// Refuses a file, saying what is wrong with it, unless `condition` holds.
inline void require_sound(bool condition, std::string_view fault) {
  if (!condition) fail(ErrorCode::damaged, "the sketch is damaged: ", fault);
}

bool starts_as_sketch(std::span<const std::byte> file);

template <class T>
concept Field = std::is_arithmetic_v<T>;

/// Fields, packed one after another.
class Writer {
 public:
  template <Field T>
  void put(T value) {
    put_bytes(std::as_bytes(std::span(&value, 1)));
  }
  void put_bytes(std::span<const std::byte> more) {
    bytes_.insert(bytes_.end(), more.begin(), more.end());
  }

  /// Appends `size` zero bytes, for the caller to fill.
  std::span<std::byte> extend(std::size_t size) {
    bytes_.resize(bytes_.size() + size);
    return std::span(bytes_).last(size);
  }

  std::span<const std::byte> bytes() const { return bytes_; }
  void clear() { bytes_.clear(); }

 private:
  std::vector<std::byte> bytes_;
};

/// Reads what a `Writer` wrote, and refuses to read past it.
class Reader {
 public:
  explicit Reader(std::span<const std::byte> bytes = {}) : rest_(bytes) {}

  template <Field T>
  T get() {
    T value;
    std::memcpy(&value, get_bytes(sizeof(T)).data(), sizeof(T));
    return value;
  }
  bool get_flag() {
    const auto flag = get<std::uint8_t>();
    require_sound(flag <= 1, "a flag is neither 0 nor 1");
    return flag == 1;
  }
  std::span<const std::byte> get_bytes(std::size_t size) {
    require_sound(size <= rest_.size(), "its sizes do not agree");
    return std::exchange(rest_, rest_.subspan(size)).first(size);
  }

  std::span<const std::byte> rest() const { return rest_; }
  bool at_end() const { return rest_.empty(); }

 private:
  std::span<const std::byte> rest_;
};

/// A sketch on its way to bytes. Its kind puts the parameters, and supplies the state.
class Encoder : public Writer {
 public:
  explicit Encoder(const Sketch& sketch);

  /// The state starts with these bytes of the sketch itself.
  void borrow_state(std::span<const std::byte> table) { table_ = table; }
  /// The rest of the state.
  Writer& state() { return state_; }

  using Append = std::function<void(std::span<const std::byte>)>;
  /// The state ends with `size` bytes that are too many to hold, and that `write` makes on demand.
  void defer_state(std::size_t size, std::function<void(const Append&)> write) {
    deferred_size_ = size;
    write_deferred_ = std::move(write);
  }

  std::size_t file_size() const;
  void write(const Append& append) const;

 private:
  Writer header_;
  std::span<const std::byte> table_;
  Writer state_;
  std::size_t deferred_size_ = 0;
  std::function<void(const Append&)> write_deferred_;
};

/// A file whose envelope and checksum are sound. Its kind gets the parameters, and checks the rest.
class Decoder : public Reader {
 public:
  struct Opening {
    bool borrows = false;
    bool verifies = true;
  };

  Decoder(std::span<const std::byte> file, const Runtime& runtime, Opening opening);
  Decoder(std::span<const std::byte> file, const Runtime& runtime)
      : Decoder(file, runtime, {false, true}) {}

  /// Throws unless the file is of this kind, or that is null.
  void require_kind(const Kind* expected) const;

  std::unique_ptr<Sketch> sketch();

  /// The state, once every parameter has been read. It may lie at any address.
  std::span<const std::byte> state() const;

  /// Whether the sketch is for a view, and so will only be read.
  bool borrows() const { return borrows_; }
  /// Part of the state as the sketch's own: a copy, unless it borrows.
  Buffer keep(std::span<const std::byte> table) const {
    return borrows_ ? Buffer::borrow(table) : Buffer(table.size(), runtime_.memory, table);
  }

  const Kind& kind() const { return *kind_; }
  std::uint64_t seed() const { return seed_; }
  const Runtime& runtime() const { return runtime_; }

 private:
  std::span<const std::byte> state_;
  const Kind* kind_ = nullptr;
  std::uint64_t seed_ = 0;
  KeyKinds key_kinds_;
  Runtime runtime_;
  bool borrows_;
};

}  // namespace sketchline::detail
