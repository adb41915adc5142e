// A batch of keys as C describes it.
#pragma once

#include <array>

#include "c_api/boundary.h"
#include "core/keys/editor.h"
#include "core/keys/rows.h"
#include "sketchline/kernels/memory.h"

namespace sketchline::c_api {

using detail::fail;
using detail::KeyColumn;

static_assert(sizeof(sketchline_bytes) == sizeof(detail::SizedPointer));
static_assert(SKETCHLINE_U8 - SKETCHLINE_I8 == static_cast<int>(kernels::NumberType::u8) &&
              SKETCHLINE_F64 - SKETCHLINE_I8 == static_cast<int>(kernels::NumberType::f64));

/// The `Keys` that a C struct describes.
class Batch {
 public:
  Batch(const sketchline_keys* given, const sketchline_sketch* sketch)
      : Batch(given, readable(sketch)->seed()) {}
  /// A dictionary is hashed once for that seed.
  Batch(const sketchline_keys* given, std::uint64_t seed)
      : keys_(read(*required(given, "the keys"), seed)) {
    if (given->validity != nullptr) {
      keys_ = keys_.with_validity({given->validity, (given->validity_offset + size() + 7) / 8},
                                  given->validity_offset);
    }
    if (given->hashes != nullptr)
      detail::KeysEditor::attach(keys_, given->hashes, given->hash_seed);
  }

  operator const Keys&() const { return keys_; }
  std::size_t size() const { return keys_.size(); }

  /// The caller's array, with an element for each row.
  template <class T>
  std::span<T> beside(T* array) const {
    return array_of(array, size(), "the output");
  }

 private:
  template <class Offset>
  static Keys cut(const sketchline_keys& keys) {
    const std::span offsets(required(static_cast<const Offset*>(keys.offsets), "offsets"),
                            keys.count + 1);
    return Keys::from_offsets(
        offsets, array_of(static_cast<const char*>(keys.data), offsets.back(), "data"));
  }

  static Keys read(const sketchline_keys& keys, std::uint64_t seed) {
    // C lets an enum hold any int.
    const int layout = kernels::load<int>(&keys.layout, 0);
    if (layout == SKETCHLINE_ARROW) {
      return ArrowKeys(*required(keys.schema, "the schema"),
                       *required(static_cast<const ArrowArray*>(keys.data), "data"), seed);
    }
    if (layout < SKETCHLINE_I8 || layout > SKETCHLINE_ARROW)
      fail(ErrorCode::invalid_argument, "there is no layout ", layout);
    if (keys.count == 0) return {};
    if (layout == SKETCHLINE_OFFSETS) {
      if (keys.width != 4 && keys.width != 8)
        fail(ErrorCode::invalid_argument, "offsets need a width of 4 or 8, not ", keys.width);
      return keys.width == 4 ? cut<std::uint32_t>(keys) : cut<std::uint64_t>(keys);
    }
    const void* const data = required(keys.data, "data");
    if (layout == SKETCHLINE_FIXED_WIDTH) {
      return Keys::fixed_width(std::span(static_cast<const char*>(data), keys.count * keys.width),
                               keys.width);
    }
    if (layout == SKETCHLINE_CALLER_HASHES)
      return Keys::caller_hashes({static_cast<const std::uint64_t*>(data), keys.count});
    if (layout == SKETCHLINE_BYTES) {
      return Keys({.rows = data,
                   .size = keys.count,
                   .stride = sizeof(sketchline_bytes),
                   .layout = KeyColumn::Layout::sized_pointers,
                   .kinds = {.strings = true}});
    }
    constexpr std::array<std::uint8_t, kernels::number_type_count> widths{1, 2, 4, 8, 1,
                                                                          2, 4, 8, 4, 8};
    const auto type = static_cast<std::size_t>(layout - SKETCHLINE_I8);
    return Keys({.rows = data,
                 .size = keys.count,
                 .stride = widths[type],
                 .number_type = static_cast<kernels::NumberType>(type),
                 .kinds = {.numbers = true}});
  }

  Keys keys_;
};

}  // namespace sketchline::c_api
