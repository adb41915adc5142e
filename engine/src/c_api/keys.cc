// The calls that take keys.
#include <array>

#include "c_api/boundary.h"
#include "keys/rows.h"

namespace sketchline::c_api {
namespace {

using detail::fail;
using detail::KeyColumn;

static_assert(sizeof(sketchline_bytes) == sizeof(detail::SizedPointer));
static_assert(SKETCHLINE_U8 - SKETCHLINE_I8 == static_cast<int>(kernels::NumberType::u8) &&
              SKETCHLINE_F64 - SKETCHLINE_I8 == static_cast<int>(kernels::NumberType::f64));

/// The `Keys` that a C struct describes.
class Batch {
 public:
  Batch(const sketchline_keys* given, const sketchline_sketch* sketch)
      : keys_(read(*required(given, "the keys"), sketch)) {
    if (given->validity != nullptr) {
      keys_ = keys_.with_validity({given->validity, (given->validity_offset + size() + 7) / 8},
                                  given->validity_offset);
    }
    if (given->hashes == nullptr) return;
    KeyColumn column = keys_.column();
    column.hashes = given->hashes;
    column.seed = given->hash_seed;
    keys_ = Keys(column);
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

  Keys read(const sketchline_keys& keys, const sketchline_sketch* sketch) {
    // C lets an enum hold any int.
    const int layout = kernels::load<int>(&keys.layout, 0);
    if (layout == SKETCHLINE_ARROW) {
      return arrow_.emplace(*required(keys.schema, "the schema"),
                            *required(static_cast<const ArrowArray*>(keys.data), "data"),
                            readable(sketch)->seed());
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

  std::optional<ArrowKeys> arrow_;
  Keys keys_;
};

Key key_of(const void* bytes, std::size_t size) {
  return Key::bytes(array_of(static_cast<const char*>(bytes), size, "the key"));
}

[[gnu::always_inline]] inline void query_one(const sketchline_sketch* sketch, const KeyRef& key,
                                             std::uint64_t* answer) {
  *required(answer, "the place for the answer") = readable(sketch).query(key);
}

}  // namespace

extern "C" {

sketchline_status sketchline_add_u64(sketchline_sketch* sketch, uint64_t key, uint64_t weight,
                                     sketchline_error* error) {
  return guarded(error, [&] { writable(sketch).add(key, weight); });
}
sketchline_status sketchline_add_i64(sketchline_sketch* sketch, int64_t key, uint64_t weight,
                                     sketchline_error* error) {
  return guarded(error, [&] { writable(sketch).add(key, weight); });
}
sketchline_status sketchline_add_f64(sketchline_sketch* sketch, double key, uint64_t weight,
                                     sketchline_error* error) {
  return guarded(error, [&] { writable(sketch).add(key, weight); });
}
sketchline_status sketchline_add_bytes(sketchline_sketch* sketch, const void* key, size_t size,
                                       uint64_t weight, sketchline_error* error) {
  return guarded(error, [&] { writable(sketch).add(key_of(key, size), weight); });
}

sketchline_status sketchline_query_u64(const sketchline_sketch* sketch, uint64_t key,
                                       uint64_t* answer, sketchline_error* error) {
  return guarded(error, [&] { query_one(sketch, key, answer); });
}
sketchline_status sketchline_query_i64(const sketchline_sketch* sketch, int64_t key,
                                       uint64_t* answer, sketchline_error* error) {
  return guarded(error, [&] { query_one(sketch, key, answer); });
}
sketchline_status sketchline_query_f64(const sketchline_sketch* sketch, double key,
                                       uint64_t* answer, sketchline_error* error) {
  return guarded(error, [&] { query_one(sketch, key, answer); });
}
sketchline_status sketchline_query_bytes(const sketchline_sketch* sketch, const void* key,
                                         size_t size, uint64_t* answer, sketchline_error* error) {
  return guarded(error, [&] { query_one(sketch, key_of(key, size), answer); });
}

sketchline_status sketchline_add(sketchline_sketch* sketch, const sketchline_keys* keys,
                                 const uint64_t* weights, sketchline_error* error) {
  return guarded(error, [&] {
    const Batch batch(keys, sketch);
    if (weights == nullptr) return writable(sketch).add(batch);
    writable(sketch).add(batch, batch.beside(weights));
  });
}

sketchline_status sketchline_query(const sketchline_sketch* sketch, const sketchline_keys* keys,
                                   uint64_t* answers, sketchline_error* error) {
  return guarded(error, [&] {
    const Batch batch(keys, sketch);
    readable(sketch).query(batch, batch.beside(answers));
  });
}

sketchline_status sketchline_contains(const sketchline_sketch* sketch, const sketchline_keys* keys,
                                      uint8_t* found, sketchline_error* error) {
  return guarded(error, [&] {
    const Batch batch(keys, sketch);
    readable(sketch).contains(batch, batch.beside(found));
  });
}

sketchline_status sketchline_contains_bitmap(const sketchline_sketch* sketch,
                                             const sketchline_keys* keys, uint8_t* bitmap,
                                             sketchline_error* error) {
  return guarded(error, [&] {
    const Batch batch(keys, sketch);
    readable(sketch).contains_bitmap(batch, array_of(bitmap, (batch.size() + 7) / 8, "the output"));
  });
}

sketchline_status sketchline_select(const sketchline_sketch* sketch, const sketchline_keys* keys,
                                    uint32_t* rows, size_t* row_count, sketchline_error* error) {
  return guarded(error, [&] {
    const Batch batch(keys, sketch);
    *required(row_count, "the place for the count") =
        readable(sketch).select(batch, batch.beside(rows));
  });
}

sketchline_status sketchline_hash(const sketchline_sketch* sketch, sketchline_keys* keys,
                                  uint64_t* hashes, sketchline_error* error) {
  return guarded(error, [&] {
    const Batch batch(keys, sketch);
    const Hasher& hasher = readable(sketch)->hasher();
    hasher.hash(batch, batch.beside(reinterpret_cast<Hash*>(hashes)));
    keys->hashes = hashes;
    keys->hash_seed = hasher.seed();
  });
}

sketchline_status sketchline_prefetch(const sketchline_sketch* sketch, const sketchline_keys* keys,
                                      sketchline_error* error) {
  return guarded(error, [&] { readable(sketch)->prefetch(Batch(keys, sketch)); });
}

sketchline_status sketchline_remove(sketchline_sketch* sketch, const sketchline_keys* keys,
                                    uint8_t* removed, sketchline_error* error) {
  return guarded(error, [&] {
    const Batch batch(keys, sketch);
    writable(sketch).remove(batch, batch.beside(removed));
  });
}

sketchline_status sketchline_advance_to(sketchline_sketch* sketch, uint64_t time,
                                        sketchline_error* error) {
  return guarded(error, [&] { writable(sketch).advance_to(time); });
}

sketchline_status sketchline_reset_clock(sketchline_sketch* sketch, uint64_t time,
                                         sketchline_error* error) {
  return guarded(error, [&] { writable(sketch).reset_clock(time); });
}

sketchline_status sketchline_allow(sketchline_sketch* sketch, uint64_t time,
                                   const sketchline_keys* keys, const uint64_t* costs,
                                   uint8_t* admitted, sketchline_error* error) {
  return guarded(error, [&] {
    const Batch batch(keys, sketch);
    writable(sketch).allow(time, batch, {costs, costs != nullptr ? batch.size() : 0},
                           batch.beside(admitted));
  });
}

sketchline_status sketchline_add_grouped(sketchline_sketch* sketch, const sketchline_keys* groups,
                                         const sketchline_keys* keys, const uint64_t* weights,
                                         sketchline_error* error) {
  return guarded(error, [&] {
    const Batch batch(keys, sketch);
    Grouped& target = as_grouped(writable(sketch));
    if (weights == nullptr) return target.add(Batch(groups, sketch), batch);
    target.add(Batch(groups, sketch), batch, batch.beside(weights));
  });
}

}  // extern "C"
}  // namespace sketchline::c_api
