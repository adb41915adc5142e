// Reading the keys themselves, for the sketches that keep them or use their values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "sketchline/kernels/chunk.h"
#include "sketchline/keys.h"

namespace sketchline::detail {

struct SizedPointer {
  const char* data;
  std::size_t size;

  explicit operator std::string_view() const { return {data, size}; }
};

/// A short string lies in the 12 bytes after `size`.
struct ArrowView {
  std::uint32_t size;
  std::uint32_t prefix;
  std::uint32_t buffer;
  std::uint32_t offset;

  bool is_inline() const { return size <= 12; }
};

/// Calls `use(values)` with the rows of a column of numbers, as a pointer of their own type.
template <class Use>
void with_numbers(const KeyColumn& column, Use use) {
  switch (column.number_type) {
    using enum kernels::NumberType;
      // clang-format off
    case i8: return use(column.at<std::int8_t>(0));
    case i16: return use(column.at<std::int16_t>(0));
    case i32: return use(column.at<std::int32_t>(0));
    case i64: return use(column.at<std::int64_t>(0));
    case u8: return use(column.at<std::uint8_t>(0));
    case u16: return use(column.at<std::uint16_t>(0));
    case u32: return use(column.at<std::uint32_t>(0));
    case u64: return use(column.at<std::uint64_t>(0));
    case f32: return use(column.at<float>(0));
    case f64: return use(column.at<double>(0));
      // clang-format on
  }
}

/// Calls `use(text_of)`, where `text_of(row)` gives a row of a column of strings. It must not be
/// called for a null row, whose pointer may dangle.
template <class Use>
void with_texts(const KeyColumn& column, Use use) {
  using enum KeyColumn::Layout;
  const auto between = [&](const auto* ends) {
    use([ends, bytes = static_cast<const char*>(column.pool)](std::size_t row) {
      return std::string_view(bytes + ends[row], ends[row + 1] - ends[row]);
    });
  };
  const auto each = [&](const auto* texts) {
    use([texts](std::size_t row) {
      kernels::prefetch_later_keys(texts + row);
      return std::string_view(texts[row]);
    });
  };
  if (column.layout == offsets) {
    return column.stride == 4 ? between(column.at<std::uint32_t>(0))
                              : between(column.at<std::uint64_t>(0));
  }
  if (column.layout == string_views) return each(column.at<std::string_view>(0));
  if (column.layout == strings) return each(column.at<std::string>(0));
  if (column.layout == c_strings) return each(column.at<const char*>(0));
  if (column.layout == sized_pointers) return each(column.at<SizedPointer>(0));
  if (column.layout == arrow_views) {
    return use([views = column.at<ArrowView>(0),
                buffers = static_cast<const void* const*>(column.pool)](std::size_t row) {
      const ArrowView& view = views[row];
      return std::string_view(view.is_inline()
                                  ? reinterpret_cast<const char*>(&view) + sizeof view.size
                                  : static_cast<const char*>(buffers[view.buffer]) + view.offset,
                              view.size);
    });
  }
  use([&column](std::size_t row) { return std::string_view(column.at<char>(row), column.stride); });
}

/// Throws if `keys` are only hashes.
void require_originals(const Keys& keys);

/// The same, and if any is not a number.
void require_numbers(const Keys& keys);

/// Each writes up to `kernels::max_chunk` rows from `first` on. What it writes for a null row means
/// nothing.
void read_keys(const Keys& keys, std::size_t first, std::span<Key> out);
void read_values(const Keys& values, std::size_t first, std::span<double> out);

}  // namespace sketchline::detail
