// Fields, packed one after another: the cursors for our files and for other systems'.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/base/fail.h"

namespace sketchline::detail {

static_assert(std::endian::native == std::endian::little,
              "Files hold tables as they lie in memory, so the CPU must be little-endian.");

/// Refuses a file, saying what is wrong with it, unless `condition` holds.
inline void require_sound(bool condition, std::string_view fault) {
  if (!condition) fail(ErrorCode::damaged, "the sketch is damaged: ", fault);
}

/// The same for the bytes of another system's `format`.
template <class... Parts>
void require_valid(bool condition, std::string_view format, const Parts&... fault) {
  if (!condition) fail(ErrorCode::damaged, "this is not a valid ", format, ": ", fault...);
}

template <class T>
concept Packed = std::is_arithmetic_v<T> || std::has_unique_object_representations_v<T>;

class ByteWriter {
 public:
  template <Packed T>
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

/// Reads what a `ByteWriter` wrote, and refuses to read past it.
class ByteReader {
 public:
  /// `format` names another system's, for errors.
  explicit ByteReader(std::span<const std::byte> bytes = {}, std::string_view format = {})
      : rest_(bytes), format_(format) {}

  template <Packed T>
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
    if (size > rest_.size()) refuse_end(size - rest_.size());
    return std::exchange(rest_, rest_.subspan(size)).first(size);
  }

  std::span<const std::byte> rest() const { return rest_; }
  bool at_end() const { return rest_.empty(); }

 private:
  [[noreturn, gnu::cold, gnu::noinline]] void refuse_end(std::size_t missing) const {
    require_sound(!format_.empty(), "its sizes do not agree");
    require_valid(false, format_, "it is cut short by at least ", missing, " bytes");
    std::unreachable();
  }

  std::span<const std::byte> rest_;
  std::string_view format_;
};

}  // namespace sketchline::detail
