// A batch of keys, in any of the layouts that programs hold them in.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "sketchline/kernels/hash.h"
#include "sketchline/key.h"

namespace sketchline {

namespace detail {

template <class T>
concept KeyElement =
    (Numeric<T> && !Byte<T>) || OneOf<T, std::string_view, std::string, const char*, Key, KeyRef>;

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

struct KeysEditor;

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

/// A view, valid as long as the memory that it was made from. A temporary container has no such
/// memory, so it is moved into the `Keys` and its copies, for one small allocation.
class Keys {
 public:
  /// No keys. The default constructor would have GCC clear them with a slow string instruction.
  Keys() noexcept : Keys(detail::KeyColumn{}) {}

  /// A vector, array or span of numbers, `std::string`, `std::string_view`, C strings or `Key`.
  /// A null C string is a null row. A range of bytes could be one key or many, so it needs
  /// `Key::bytes` or `Keys::numbers`.
  template <detail::KeyArray R>
  Keys(R&& keys) : column_(of(hold(std::forward<R>(keys)))) {
    if constexpr (std::same_as<std::ranges::range_value_t<R>, const char*>) mark_null_pointers();
  }

  /// Each element is a number, even if it is a byte.
  template <detail::NumberArray R>
  static Keys numbers(R&& values) {
    Keys keys;
    keys.column_ = of(keys.hold(std::forward<R>(values)));
    return keys;
  }

  /// Byte strings of `width` bytes each, back to back. Throws if bytes are left over.
  template <detail::Bytes R>
  static Keys fixed_width(R&& bytes, std::size_t width) {
    Keys keys;
    keys.divide(detail::chars_of(keys.hold(std::forward<R>(bytes))), width);
    return keys;
  }
  template <detail::ByteArray R>
  static void fixed_width(R&&, std::size_t) = delete;  // Pass a std::string_view of the bytes.

  /// Byte strings as Arrow holds them: key `i` runs from `offsets[i]` to `offsets[i + 1]`.
  /// Offsets have 32 or 64 bits. Throws if they decrease or leave `bytes`.
  template <detail::OffsetArray Offsets, detail::ByteArray R>
  static Keys from_offsets(Offsets&& offsets, R&& bytes) {
    Keys keys = numbers(std::forward<Offsets>(offsets));
    keys.column_ = of_offsets(keys.column_, detail::chars_of(keys.hold(std::forward<R>(bytes))));
    return keys;
  }

  /// Hashes from any other hash function. They may be weak, so they are mixed again.
  static Keys caller_hashes(std::span<const std::uint64_t> hashes) noexcept;
  template <detail::Temporary R>
  static Keys caller_hashes(R&& hashes) {
    Keys keys;
    keys.column_ = caller_hashes(keys.own(std::forward<R>(hashes))).column_;
    return keys;
  }

  /// The same keys, with row `i` null where bit `bit_offset + i` of `bitmap` is 0. Bits count from
  /// the lowest of each byte. Null rows are not added, and get the answer 0.
  Keys with_validity(std::span<const std::uint8_t> bitmap, std::size_t bit_offset = 0) const;
  template <detail::Temporary R>
  Keys with_validity(R&& bitmap, std::size_t bit_offset = 0) const {
    Keys keys = *this;
    return keys.with_validity(keys.own(std::forward<R>(bitmap)), bit_offset);
  }

  /// Up to `count` rows from row `first` on.
  Keys slice(std::size_t first, std::size_t count) const noexcept;

  /// The number of rows, null ones included.
  std::size_t size() const noexcept { return column_.size; }

  bool is_null(std::size_t row) const noexcept {
    const std::size_t bit = column_.validity_offset + row;
    return column_.validity != nullptr && (column_.validity[bit / 8] & (1U << (bit % 8))) == 0;
  }

  /// The key in a row that is not null. Throws if the keys are only hashes.
  Key operator[](std::size_t row) const;

  /// The kinds of the keys that are not null.
  KeyKinds kinds() const noexcept {
    const bool uniform = column_.validity == nullptr && column_.layout != Layout::mixed;
    return uniform && size() != 0 ? column_.kinds : scan_kinds();
  }

  /// The rows as the sketches read them. Nothing checks a column that is given.
  explicit Keys(const detail::KeyColumn& column) noexcept : column_(column) {}
  const detail::KeyColumn& column() const noexcept { return column_; }

 private:
  friend struct detail::KeysEditor;
  using Layout = detail::KeyColumn::Layout;

  /// Keeps a value alive for as long as this or a copy is.
  template <class T>
  const auto& own(T&& value) {
    using Chain = std::pair<std::remove_cvref_t<T>, std::shared_ptr<const void>>;
    const auto chain = std::make_shared<const Chain>(std::forward<T>(value), owned_);
    owned_ = chain;
    return chain->first;
  }

  template <class R>
  const auto& hold(R&& range) {
    if constexpr (detail::Temporary<R>) {
      return own(std::forward<R>(range));
    } else {
      return range;
    }
  }

  template <class R, class T = std::ranges::range_value_t<R>>
  static detail::KeyColumn of(const R& range) noexcept {
    detail::KeyColumn column{.rows = std::ranges::data(range),
                             .size = std::ranges::size(range),
                             .stride = sizeof(T),
                             .kinds = {.numbers = Numeric<T>, .strings = !Numeric<T>}};
    if constexpr (Numeric<T>) column.number_type = detail::number_type_of<T>();
    if constexpr (std::same_as<T, std::string_view>) column.layout = Layout::string_views;
    if constexpr (std::same_as<T, std::string>) column.layout = Layout::strings;
    if constexpr (std::same_as<T, const char*>) column.layout = Layout::c_strings;
    if constexpr (std::derived_from<T, KeyRef>) column.layout = Layout::mixed;
    return column;
  }

  void divide(std::string_view bytes, std::size_t width);
  static detail::KeyColumn of_offsets(detail::KeyColumn offsets, std::string_view bytes);
  KeyKinds scan_kinds() const noexcept;
  template <class IsKept>
  void keep_rows(IsKept is_kept);
  void mark_null_pointers();

  std::shared_ptr<const void> owned_;
  detail::KeyColumn column_;
};

}  // namespace sketchline
