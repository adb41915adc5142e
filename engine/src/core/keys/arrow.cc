#include "sketchline/arrow.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/base/fail.h"
#include "core/keys/editor.h"
#include "core/keys/rows.h"
#include "sketchline/kernels/memory.h"

namespace sketchline {
namespace {

using detail::fail;
using detail::KeyColumn;
using detail::KeysEditor;

void require_valid(bool condition, std::string_view fault) {
  if (!condition) fail(ErrorCode::invalid_argument, "the Arrow array is not valid: ", fault);
}

/// The array's rows in buffer 1, and `more` after them.
template <class T>
std::span<const T> rows_of(const ArrowArray& array, std::size_t width = 1, std::size_t more = 0) {
  require_valid(array.n_buffers >= 2 && array.buffers[1] != nullptr, "it lacks a buffer");
  require_valid(reinterpret_cast<std::uintptr_t>(array.buffers[1]) % alignof(T) == 0,
                "a buffer is not aligned");
  return {static_cast<const T*>(array.buffers[1]) + array.offset * width,
          array.length * width + more};
}

template <class Offset>
Keys strings_of(const ArrowArray& array) {
  require_valid(array.n_buffers == 3, "it lacks a buffer");
  const auto offsets = rows_of<Offset>(array, 1, 1);
  const auto* const bytes = static_cast<const char*>(array.buffers[2]);
  const auto size =
      static_cast<std::size_t>(bytes != nullptr ? std::max<Offset>(offsets.back(), 0) : 0);
  return Keys::from_offsets(offsets, std::string_view(bytes, size));
}

Keys views_of(const ArrowArray& array) {
  require_valid(array.n_buffers >= 3, "it lacks a buffer");
  const auto views = rows_of<detail::ArrowView>(array);
  return Keys({.rows = views.data(),
               .size = views.size(),
               .stride = sizeof(detail::ArrowView),
               .layout = KeyColumn::Layout::arrow_views,
               .kinds = {.strings = true},
               .pool = array.buffers + 2});
}

/// The views of null rows may hold anything.
void require_views_within(const Keys& keys, const ArrowArray& array) {
  const auto* const sizes = static_cast<const std::int64_t*>(array.buffers[array.n_buffers - 1]);
  for (std::size_t row = 0; row < keys.size(); ++row) {
    const auto& view = *keys.column().at<detail::ArrowView>(row);
    if (view.is_inline() || keys.is_null(row)) continue;
    require_valid(view.buffer < array.n_buffers - 3 &&
                      std::int64_t{view.offset} + view.size <= sizes[view.buffer],
                  "a view leaves its buffer");
  }
}

/// The metadata is a count, and then names and values, each after its length.
std::string_view extension_of(const ArrowSchema& column) {
  const char* rest = column.metadata;
  const auto length = [&rest] {
    return kernels::load<std::uint32_t>(std::exchange(rest, rest + 4), 0);
  };
  const auto text = [&] {
    const std::size_t size = length();
    return std::string_view(std::exchange(rest, rest + size), size);
  };
  for (std::size_t left = rest != nullptr ? length() : 0; left != 0; --left) {
    const std::string_view name = text();
    if (const std::string_view value = text(); name == "ARROW:extension:name") return value;
  }
  return {};
}

/// What these types store is not what other front ends would hash, so a key would miss itself.
void require_plain(const ArrowSchema& schema) {
  if (const std::string_view extension = extension_of(schema); !extension.empty()) {
    fail(ErrorCode::unsupported, "a column of type ", extension,
         " cannot be keys; cast it to text or numbers");
  }
  if (schema.format[0] == 't') {
    fail(ErrorCode::unsupported,
         "dates and times are not keys; cast them to integers of one unit, or to text");
  }
}

Keys values_of(std::string_view format, const ArrowArray& array) {
  if (format == "c") return Keys::numbers(rows_of<std::int8_t>(array));
  if (format == "C") return Keys::numbers(rows_of<std::uint8_t>(array));
  if (format == "s") return rows_of<std::int16_t>(array);
  if (format == "S") return rows_of<std::uint16_t>(array);
  if (format == "i") return rows_of<std::int32_t>(array);
  if (format == "I") return rows_of<std::uint32_t>(array);
  if (format == "l") return rows_of<std::int64_t>(array);
  if (format == "L") return rows_of<std::uint64_t>(array);
  if (format == "f") return rows_of<float>(array);
  if (format == "g") return rows_of<double>(array);
  if (format == "u" || format == "z") return strings_of<std::int32_t>(array);
  if (format == "U" || format == "Z") return strings_of<std::int64_t>(array);
  if (format == "vu" || format == "vz") return views_of(array);
  if (std::uint32_t width = 0;
      format.starts_with("w:") &&
      std::from_chars(format.data() + 2, format.end(), width).ec == std::errc{}) {
    return Keys::fixed_width(rows_of<char>(array, width), width);
  }
  fail(ErrorCode::unsupported, "an Arrow array of format '", format,
       "' cannot be keys; cast it to integers, floats, strings or binaries");
}

Keys read(const ArrowSchema& schema, const ArrowArray& array) {
  require_valid(schema.release != nullptr && array.release != nullptr, "it has been released");
  require_valid(schema.format != nullptr && array.length >= 0 && array.offset >= 0,
                "it has no format, or a negative length or offset");
  require_plain(schema);
  const std::string_view format = schema.format;
  const auto size = static_cast<std::size_t>(array.length);
  if (size == 0) return {};
  if (format == "n") {
    // Every row is null, so each can be the same empty string.
    return Keys({.rows = "", .size = size, .layout = KeyColumn::Layout::fixed_width})
        .with_validity(std::vector<std::uint8_t>((size + 7) / 8));
  }
  Keys keys = values_of(format, array);
  if (array.null_count != 0 && array.buffers[0] != nullptr) {
    const auto* const bitmap = static_cast<const std::uint8_t*>(array.buffers[0]);
    keys = keys.with_validity({bitmap, (array.offset + size + 7) / 8}, array.offset);
  }
  if (keys.column().layout == KeyColumn::Layout::arrow_views) require_views_within(keys, array);
  return keys;
}

Keys through_dictionary(Keys indices, const Keys& dictionary) {
  KeyColumn& column = KeysEditor::column(indices);
  const bool has_null_values = dictionary.column().validity != nullptr;
  std::vector<std::uint8_t> validity(has_null_values ? (indices.size() + 7) / 8 : 0);
  detail::with_numbers(column, [&](const auto* rows) {
    // No early exit, so that the compiler vectorises the usual case.
    using Index = std::remove_cvref_t<decltype(*rows)>;
    Index least = 0;
    Index most = 0;
    for (const Index index : std::span(rows, indices.size())) {
      least = std::min(least, index);
      most = std::max(most, index);
    }
    if (!has_null_values && least == 0 &&
        static_cast<double>(most) < static_cast<double>(dictionary.size()))
      return;
    for (std::size_t row = 0; row < indices.size(); ++row) {
      if (indices.is_null(row)) continue;
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): a negative index becomes a huge one.
      const auto index = static_cast<std::size_t>(rows[row]);
      require_valid(index < dictionary.size(), "an index is outside its dictionary");
      if (has_null_values && !dictionary.is_null(index))
        validity[row / 8] |= static_cast<std::uint8_t>(1U << (row % 8));
    }
  });
  if (has_null_values) {
    column.validity = KeysEditor::own(indices, std::move(validity)).data();
    column.validity_offset = 0;
  }
  column.layout = KeyColumn::Layout::dictionary;
  column.kinds = dictionary.column().kinds;
  column.pool = &KeysEditor::own(indices, dictionary).column();
  return indices;
}

}  // namespace

ArrowKeys::ArrowKeys(const ArrowSchema& schema, const ArrowArray& array, std::uint64_t seed)
    : keys_(read(schema, array)) {
  if (schema.dictionary == nullptr || keys_.size() == 0) return;
  require_valid(array.dictionary != nullptr && schema.dictionary->dictionary == nullptr &&
                    keys_.column().layout == KeyColumn::Layout::numbers &&
                    keys_.column().number_type < kernels::NumberType::f32,
                "its dictionary is missing or nested, or its indices are not integers");
  Keys dictionary = read(*schema.dictionary, *array.dictionary);
  // A short slice of a column may come with all of its dictionary.
  if (dictionary.size() <= keys_.size() / 2) {
    std::vector<Hash> hashes(dictionary.size());
    dictionary = Hasher(seed).hash(dictionary, hashes);
    KeysEditor::own(dictionary, std::move(hashes));
  }
  keys_ = through_dictionary(keys_, dictionary);
}

}  // namespace sketchline
