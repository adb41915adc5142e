#include "core/keys/rows.h"

#include <algorithm>
#include <memory>

#include "core/base/fail.h"
#include "core/keys/chunks.h"

namespace sketchline::detail {

using enum KeyColumn::Layout;

namespace {

/// Writes the key in row `row_of(i)` of the column for each row `first + i` of `keys` that is not
/// null.
template <class RowOf>
void gather(const KeyColumn& column, RowOf row_of, const Keys& keys, std::size_t first,
            std::span<Key> out) {
  const auto fill = [&](auto value_of, auto nothing) {
    for (std::size_t i = 0; i < out.size(); ++i)
      std::construct_at(&out[i], keys.is_null(first + i) ? nothing : value_of(row_of(i)));
  };
  if (column.layout != numbers)
    return with_texts(column, [&](auto text_of) { fill(text_of, std::string_view()); });
  with_numbers(column, [&]<class T>(const T* values) {
    fill([values](std::size_t row) { return values[row]; }, T{0});
  });
}

}  // namespace

void require_originals(const Keys& keys) {
  if (keys.column().layout != hashes_only) return;
  fail(ErrorCode::unsupported, "this sketch needs the keys themselves, not only their hashes");
}

void require_numbers(const Keys& keys) {
  require_originals(keys);
  if (const KeyKinds kinds = keys.kinds(); kinds.strings || kinds.hashes) {
    fail(ErrorCode::incompatible, "quantiles need numbers, not ", to_string(kinds));
  }
}

void read_keys(const Keys& keys, std::size_t first, std::span<Key> out) {
  const KeyColumn& column = keys.column();
  if (column.layout == mixed) {
    std::uninitialized_copy_n(column.at<Key>(first), out.size(), out.data());
  } else if (column.layout == numbers) {
    with_numbers(column, [&](const auto* values) {
      for (std::size_t i = 0; i < out.size(); ++i) std::construct_at(&out[i], values[first + i]);
    });
  } else if (column.layout == dictionary) {
    Scratch<std::size_t> indices;
    with_numbers(column, [&]<class T>(const T* rows) {
      if constexpr (std::integral<T>) std::copy_n(rows + first, out.size(), indices.data());
    });
    gather(
        *static_cast<const KeyColumn*>(column.pool), [&](std::size_t i) { return indices[i]; },
        keys, first, out);
  } else {
    gather(column, [first](std::size_t i) { return first + i; }, keys, first, out);
  }
}

void read_values(const Keys& values, std::size_t first, std::span<double> out) {
  const KeyColumn& column = values.column();
  if (column.layout == numbers) {
    return with_numbers(column, [&](const auto* rows) {
      for (std::size_t i = 0; i < out.size(); ++i) out[i] = static_cast<double>(rows[first + i]);
    });
  }
  Scratch<Key> keys;
  read_keys(values, first, {keys.data(), out.size()});
  for (std::size_t i = 0; i < out.size(); ++i)
    out[i] = values.is_null(first + i) ? 0 : keys[i].number().as_double();
}

}  // namespace sketchline::detail

sketchline::Key sketchline::Keys::operator[](std::size_t row) const {
  detail::require_originals(*this);
  Key key = 0;
  detail::read_keys(*this, row, {&key, 1});
  return key;
}
