// One key: a number or a byte string.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

#include "sketchline/kernels/key_hash.h"

namespace sketchline {

namespace detail {

template <class T, class... Choices>
concept OneOf = (std::same_as<std::remove_cv_t<T>, Choices> || ...);

template <class T>
concept Byte = OneOf<T, char, unsigned char, char8_t, std::byte>;

template <class R>
concept Array = std::ranges::contiguous_range<R> && std::ranges::sized_range<R>;

template <class R>
concept ByteArray = Array<R> && Byte<std::ranges::range_value_t<R>>;

template <ByteArray R>
std::string_view chars_of(const R& bytes) noexcept {
  return {reinterpret_cast<const char*>(std::ranges::data(bytes)), std::ranges::size(bytes)};
}

}  // namespace detail

/// The types that are numbers as keys. Characters and `bool` are not.
template <class T>
concept Numeric =
    detail::OneOf<T, signed char, short, int, long, long long, unsigned char, unsigned short,
                  unsigned, unsigned long, unsigned long long, float, double>;

/// The kinds of key that a sketch has held, or that a batch holds.
struct KeyKinds {
  bool numbers = false;
  bool strings = false;
  bool hashes = false;  ///< Hashes that the caller made; see `Keys::caller_hashes`.

  constexpr bool any() const { return numbers || strings || hashes; }
  constexpr bool overlaps(KeyKinds other) const {
    return (numbers && other.numbers) || (strings && other.strings) || (hashes && other.hashes);
  }
  constexpr KeyKinds& operator|=(KeyKinds other) {
    if (other.numbers) numbers = true;
    if (other.strings) strings = true;
    if (other.hashes) hashes = true;
    return *this;
  }
  bool operator==(const KeyKinds&) const = default;
};

/// "numbers", "numbers and strings", "nothing" and so on.
std::string to_string(KeyKinds kinds);

/// A key that owns its bytes. A whole number is always one of the two integers, and is signed only
/// if it is negative.
using KeyValue = std::variant<std::uint64_t, std::int64_t, double, std::string>;

/// Numbers compare by value, whatever their type: -30 and -30.0 are one key, as are both zeros and
/// all NaNs. Strings compare by bytes, and are borrowed. 42 and "42" are different keys.
class Key {
 public:
  template <Numeric T>
  constexpr Key(T value) noexcept : number_(kernels::Number::of(value)), is_number_(true) {}
  constexpr Key(std::string_view text) noexcept : text_(text), is_number_(false) {}
  constexpr Key(const char* text) noexcept : Key(std::string_view(text)) {}
  template <class Allocator>
  Key(const std::basic_string<char, std::char_traits<char>, Allocator>& text) noexcept
      : Key(std::string_view(text)) {}
  Key(std::nullptr_t) = delete;

  /// One key made of all these bytes. It equals the string with the same bytes.
  template <detail::ByteArray R>
  static Key bytes(const R& bytes) noexcept {
    return detail::chars_of(bytes);
  }

  constexpr KeyKinds kind() const noexcept {
    return {.numbers = is_number_, .strings = !is_number_};
  }

  static Key of(const KeyValue& value) {
    return std::visit([](const auto& held) { return Key(held); }, value);
  }
  KeyValue value() const;

  /// For the library's own use.
  constexpr explicit Key(kernels::Number number) noexcept : number_(number), is_number_(true) {}
  constexpr bool is_number() const noexcept { return is_number_; }
  constexpr kernels::Number number() const noexcept { return number_; }
  constexpr std::string_view text() const noexcept { return text_; }

 private:
  union {
    kernels::Number number_;
    std::string_view text_;
  };
  bool is_number_;
};

}  // namespace sketchline
