// One key: a number or a byte string.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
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

/// A container that is passed as a temporary, and so takes its elements with it. Spans and their
/// like, which only point at elements, are trivially copyable and have no fixed size.
template <class R>
concept Temporary = !std::ranges::borrowed_range<R> &&
                    (!std::is_trivially_copyable_v<R> || requires { sizeof(std::tuple_size<R>); });

template <class T>
concept CString =
    !std::is_bounded_array_v<std::remove_cvref_t<T>> && OneOf<std::decay_t<T>, char*, const char*>;

/// A literal ends in a NUL that nobody means as a byte, and has the type of any constant array.
template <class R>
concept Bytes = ByteArray<R> && !(std::is_array_v<std::remove_reference_t<R>> &&
                                  std::same_as<std::ranges::range_reference_t<R>, const char&>);

[[noreturn]] void refuse_null_string();
[[noreturn]] void refuse_inner_nul();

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

/// Throws if a sketch that has held some kinds of key is asked about another, so that 42 cannot
/// silently miss "42".
void require_held(KeyKinds held, KeyKinds asked);

/// A key that owns its bytes. A whole number is always one of the two integers, and is signed only
/// if it is negative.
using KeyValue = std::variant<std::uint64_t, std::int64_t, double, std::string>;

/// A key as a parameter. It is a `Key` that may also borrow a temporary string, since that lives
/// until the call returns.
class KeyRef {
 public:
  template <Numeric T>
  constexpr KeyRef(T value) noexcept : number_(kernels::Number::of(value)), is_number_(true) {}
  constexpr explicit KeyRef(kernels::Number number) noexcept : number_(number), is_number_(true) {}
  constexpr KeyRef(std::string_view text) noexcept : text_(text), is_number_(false) {}
  template <class Allocator>
  KeyRef(const std::basic_string<char, std::char_traits<char>, Allocator>& text) noexcept
      : KeyRef(std::string_view(text)) {}

  /// Throws for a null pointer, which is no key.
  template <detail::CString P>
  constexpr KeyRef(const P& text) : KeyRef(terminated(text)) {}
  KeyRef(std::nullptr_t) = delete;

  // NOLINTBEGIN(modernize-avoid-c-arrays): callers have them.
  /// A literal, or a field that NULs pad. Throws if other bytes follow a NUL.
  template <std::size_t N>
  constexpr KeyRef(const char (&text)[N]) : KeyRef(unpadded({text, N})) {}
  template <std::size_t N>
  KeyRef(char (&)[N]) = delete;  // For a C string write std::string_view(b); else Key::bytes(b).
  // NOLINTEND(modernize-avoid-c-arrays)

  constexpr KeyKinds kind() const noexcept {
    return {.numbers = is_number_, .strings = !is_number_};
  }
  KeyValue value() const;

  constexpr bool is_number() const noexcept { return is_number_; }
  /// Only for a key of that kind.
  constexpr kernels::Number number() const noexcept { return number_; }
  constexpr std::string_view text() const noexcept { return text_; }

 private:
  static constexpr std::string_view terminated(const char* text) {
    if (text == nullptr) detail::refuse_null_string();
    return text;
  }

  static constexpr std::string_view unpadded(std::string_view field) {
    const std::size_t size = std::min(field.find('\0'), field.size());
    if (field.find_first_not_of('\0', size) != std::string_view::npos) detail::refuse_inner_nul();
    return field.substr(0, size);
  }

  union {
    kernels::Number number_;
    std::string_view text_;
  };
  bool is_number_;
};

/// Numbers compare by value, whatever their type: -30 and -30.0 are one key, as are both zeros and
/// all NaNs. Strings compare by bytes, and are borrowed. 42 and "42" are different keys.
class Key : public KeyRef {
 public:
  using KeyRef::KeyRef;  // NOLINT(modernize-avoid-c-arrays): as above.
  constexpr Key(const KeyRef& key) noexcept : KeyRef(key) {}

  template <class... More>
  Key(const std::basic_string<char, More...>&&) = delete;  // Keep the string in a variable first.
  template <std::same_as<KeyRef> Borrower>
  Key(Borrower&&) = delete;  // Keep what it borrows in a variable first.

  /// One key made of all these bytes. It equals the string with the same bytes.
  template <detail::Bytes R>
  static std::conditional_t<detail::Temporary<R>, KeyRef, Key> bytes(R&& bytes) noexcept {
    return detail::chars_of(bytes);
  }
  template <detail::ByteArray R>
  static void bytes(R&&) = delete;  // Write std::string_view("abc"), or std::string_view(b, size).

  static Key of(const KeyValue& value) {
    return std::visit([](const auto& held) { return Key(held); }, value);
  }
  static KeyRef of(KeyValue&& value) { return of(std::as_const(value)); }
};

}  // namespace sketchline
