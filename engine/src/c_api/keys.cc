// The calls that take keys.
#include "c_api/batch.h"

namespace sketchline::c_api {
namespace {

Key key_of(const void* bytes, std::size_t size) {
  return Key::bytes(array_of(static_cast<const char*>(bytes), size, "the key"));
}

Key key_of(const sketchline_value* given) {
  const int type = kernels::load<int>(&required(given, "the key")->type, 0);
  if (type == SKETCHLINE_U64) return given->as.u64;
  if (type == SKETCHLINE_I64) return given->as.i64;
  if (type == SKETCHLINE_F64) return given->as.f64;
  if (type == SKETCHLINE_BYTES) return key_of(given->as.bytes.data, given->as.bytes.size);
  fail(ErrorCode::invalid_argument, "a value cannot have the type ", type);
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
    auto& target = writable(sketch).require<Grouping>();
    if (weights == nullptr) return target.add(Batch(groups, sketch), batch);
    target.add(Batch(groups, sketch), batch, batch.beside(weights));
  });
}

sketchline_status sketchline_group(const sketchline_sketch* sketch, const sketchline_value* group,
                                   const sketchline_options* options, sketchline_sketch** part,
                                   sketchline_error* error) {
  const sketchline_status status = open(
      options, part, error, [&](sketchline_sketch& handle, const auto&, const Runtime& runtime) {
        if (const auto found = readable(sketch).require<Grouping>().get(key_of(group)))
          handle.own(copy_of(**found, runtime));
      });
  if (status == SKETCHLINE_OK && (*part)->sketch == nullptr) close(std::exchange(*part, nullptr));
  return status;
}

sketchline_status sketchline_build(const char* kind, const sketchline_keys* keys,
                                   const sketchline_parameter* parameters, size_t parameter_count,
                                   const sketchline_options* options, sketchline_sketch** sketch,
                                   sketchline_error* error) {
  return open(
      options, sketch, error,
      [&](sketchline_sketch& handle, const sketchline_options& chosen, const Runtime& runtime) {
        handle.own(AnySketch::build(find_kind(required(kind, "the kind")), Batch(keys, chosen.seed),
                                    arguments_of(parameters, parameter_count), chosen.seed,
                                    runtime));
      });
}

sketchline_status sketchline_add_if_new(sketchline_sketch* sketch, const sketchline_keys* keys,
                                        uint8_t* is_new, sketchline_error* error) {
  return guarded(error, [&] {
    const Batch batch(keys, sketch);
    writable(sketch).require<Deduplicating>().add_if_new(batch, batch.beside(is_new));
  });
}

sketchline_status sketchline_try_add(sketchline_sketch* sketch, const sketchline_keys* keys,
                                     uint8_t* added, sketchline_error* error) {
  return guarded(error, [&] {
    const Batch batch(keys, sketch);
    writable(sketch).require<Multiset>().add(batch, batch.beside(added));
  });
}

sketchline_status sketchline_add_at(sketchline_sketch* sketch, const uint64_t* times,
                                    const sketchline_keys* keys, sketchline_error* error) {
  return guarded(error, [&] {
    const Batch batch(keys, sketch);
    writable(sketch).require<Windowed>().add(array_of(times, batch.size(), "times"), batch);
  });
}

sketchline_status sketchline_query_bounds(const sketchline_sketch* sketch,
                                          const sketchline_value* key, double confidence,
                                          sketchline_count_bounds* count, sketchline_error* error) {
  return guarded(error, [&] {
    const CountBounds found = readable(sketch).count_bounds(key_of(key), confidence);
    *required(count, "the place for the count") = {found.estimate, found.lower, found.upper};
  });
}

sketchline_status sketchline_copies(const sketchline_sketch* sketch, const sketchline_value* key,
                                    uint64_t* copies, sketchline_error* error) {
  return guarded(error, [&] {
    const Key asked = key_of(key);
    *required(copies, "the place for the count") =
        readable(sketch).asked_about<Multiset>(asked.kind()).count(asked);
  });
}

sketchline_status sketchline_remaining(const sketchline_sketch* sketch, const sketchline_value* key,
                                       uint64_t* remaining, sketchline_error* error) {
  return guarded(error, [&] {
    *required(remaining, "the place for the answer") =
        readable(sketch).require<Limiting>().remaining(key_of(key));
  });
}

}  // extern "C"
}  // namespace sketchline::c_api
