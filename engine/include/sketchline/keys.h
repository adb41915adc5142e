// A batch of keys, in any of the layouts that programs hold them in.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <string>
#include <string_view>

#include "sketchline/kernels/hash.h"
#include "sketchline/key.h"

namespace sketchline {

namespace detail {

template <class T>
concept KeyElement =
    (Numeric<T> && !Byte<T>) || OneOf<T, std::string_view, std::string, const char*, Key>;

template <class R>
concept KeyArray = Array<R> && KeyElement<std::ranges::range_value_t<R>>;

template <class R>
concept NumberArray = Array<R> && Numeric<std::ranges::range_value_t<R>>;

template <class R>
concept OffsetArray = NumberArray<R> && std::integral<std::ranges::range_value_t<R>> &&
                      sizeof(std::ranges::range_value_t<R>) >= 4;

template <Numeric T>
constexpr kernels::NumberType number_type_of() {
  using enum kernels::NumberType;
  if (std::floating_point<T>) return sizeof(T) == 4 ? f32 : f64;
  const auto narrowest = static_cast<int>(std::signed_integral<T> ? i8 : u8);
  return static_cast<kernels::NumberType>(narrowest + std::countr_zero(sizeof(T)));
}

/// What a `Keys` points at. Row `i` is the element at `rows + i * stride`.
struct KeyColumn {
  enum class Layout : std::uint8_t {
    numbers,
    fixed_width,
    offsets,
    string_views,
    strings,
    c_strings,
    sized_pointers,  ///< As the C API has them: a pointer, and then a size.
    arrow_views,
    dictionary,  ///< Each row is an index into another column.
    mixed,
    hashes_only,
  };

  const void* rows = nullptr;
  std::size_t size = 0;
  std::size_t stride = 0;
  Layout layout = Layout::numbers;
  kernels::NumberType number_type = kernels::NumberType::u64;
  KeyKinds kinds = {};         ///< Unused for Layout::mixed, where each row says.
  const void* pool = nullptr;  ///< What offsets, views or indices point into.
  const std::uint8_t* validity = nullptr;
  std::size_t validity_offset = 0;
  const std::uint64_t* hashes = nullptr;  ///< The rows' hashes under `seed`, if known.
  std::uint64_t seed = 0;

  template <class T>
  const T* at(std::size_t row) const noexcept {
    return reinterpret_cast<const T*>(static_cast<const char*>(rows) + row * stride);
  }
};

}  // namespace detail

/// A view: it owns nothing, and is valid as long as the memory that it was made from.
class Keys {
 public:
  /// No keys.
  Keys() = default;

  /// A vector, array or span of numbers, `std::string`, `std::string_view`, C strings or `Key`.
  /// A range of bytes could be one key or many, so it needs `Key::bytes` or `Keys::numbers`.
  template <detail::KeyArray R>
  Keys(const R& keys) noexcept : Keys(of(keys)) {}

  /// Each element is a number, even if it is a byte.
  template <detail::NumberArray R>
  static Keys numbers(const R& values) noexcept {
    return of(values);
  }

  /// Byte strings of `width` bytes each, back to back. Throws if bytes are left over.
  template <detail::ByteArray R>
  static Keys fixed_width(const R& bytes, std::size_t width) {
    return of_fixed_width(detail::chars_of(bytes), width);
  }

  /// Byte strings as Arrow holds them: key `i` runs from `offsets[i]` to `offsets[i + 1]`.
  /// Offsets have 32 or 64 bits. Throws if they decrease or leave `bytes`.
  template <detail::OffsetArray Offsets, detail::ByteArray R>
  static Keys from_offsets(const Offsets& offsets, const R& bytes) {
    return of_offsets(of(offsets).column_, detail::chars_of(bytes));
  }

  /// Hashes from any other hash function. They may be weak, so they are mixed again.
  static Keys caller_hashes(std::span<const std::uint64_t> hashes) noexcept;

  /// The same keys, with row `i` null where bit `bit_offset + i` of `bitmap` is 0. Bits count from
  /// the lowest of each byte. Null rows are not added, and get the answer 0.
  Keys with_validity(std::span<const std::uint8_t> bitmap, std::size_t bit_offset = 0) const;

  /// Up to `count` rows from row `first` on.
  Keys slice(std::size_t first, std::size_t count) const noexcept;

  /// The number of rows, null ones included.
  std::size_t size() const noexcept { return column_.size; }

  bool is_null(std::size_t row) const noexcept {
    const std::size_t bit = column_.validity_offset + row;
    return column_.validity != nullptr && (column_.validity[bit / 8] & (1U << (bit % 8))) == 0;
  }

  /// The kinds of the keys that are not null.
  KeyKinds kinds() const noexcept {
    const bool uniform = column_.validity == nullptr && column_.layout != Layout::mixed;
    return uniform && size() != 0 ? column_.kinds : scan_kinds();
  }

  /// For the library's own use.
  explicit Keys(const detail::KeyColumn& column) noexcept : column_(column) {}
  const detail::KeyColumn& column() const noexcept { return column_; }
  /// Makes a copy of `whole` show just the rows from `first` on that have these hashes.
  void show(const Keys& whole, std::size_t first, std::span<const std::uint64_t> hashes,
            std::uint64_t seed) noexcept {
    column_.rows = whole.column_.at<char>(first);
    column_.size = hashes.size();
    column_.validity_offset = whole.column_.validity_offset + first;
    column_.hashes = hashes.data();
    column_.seed = seed;
  }

 private:
  using Layout = detail::KeyColumn::Layout;

  template <class R, class T = std::ranges::range_value_t<R>>
  static Keys of(const R& range) noexcept {
    detail::KeyColumn column{.rows = std::ranges::data(range),
                             .size = std::ranges::size(range),
                             .stride = sizeof(T),
                             .kinds = {.numbers = Numeric<T>, .strings = !Numeric<T>}};
    if constexpr (Numeric<T>) column.number_type = detail::number_type_of<T>();
    if constexpr (std::same_as<T, std::string_view>) column.layout = Layout::string_views;
    if constexpr (std::same_as<T, std::string>) column.layout = Layout::strings;
    if constexpr (std::same_as<T, const char*>) column.layout = Layout::c_strings;
    if constexpr (std::same_as<T, Key>) column.layout = Layout::mixed;
    return Keys(column);
  }

  static Keys of_fixed_width(std::string_view bytes, std::size_t width);
  static Keys of_offsets(detail::KeyColumn offsets, std::string_view bytes);
  KeyKinds scan_kinds() const noexcept;

  detail::KeyColumn column_;
};

}  // namespace sketchline
