/* Sketchline's C API. Link `sketchline_c`. docs/embedding.md explains ownership and threading.
 *
 * A call that can fail returns a status and, unless `error` is NULL, describes the failure there.
 * No exception, signal or abort leaves the library. A handle allows many readers or one writer:
 * the calls that take a const handle are the readers. */
#pragma once

// NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C.
#include <stddef.h>
#include <stdint.h>

#include "sketchline/arrow_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sketchline_status {
  SKETCHLINE_OK = 0,
  SKETCHLINE_INVALID_ARGUMENT = 1, /* A parameter, weight or buffer that cannot work. */
  SKETCHLINE_UNSUPPORTED = 2,      /* This kind of sketch, or this CPU, cannot do that. */
  SKETCHLINE_INCOMPATIBLE = 3,   /* Another kind of sketch, another seed, or another kind of key. */
  SKETCHLINE_SHAPE_MISMATCH = 4, /* Sketches of one kind whose sizes cannot be combined. */
  SKETCHLINE_OVERFLOW = 5,       /* The total weight would pass 2^64 - 1. */
  SKETCHLINE_OUT_OF_MEMORY = 6,
  SKETCHLINE_FULL = 7,      /* A filter has no room for a key. */
  SKETCHLINE_TIME_JUMP = 8, /* A window's clock is wrong, or a time is past `max_jump`. */
  SKETCHLINE_DAMAGED = 9,   /* Bytes that are not a whole, valid sketch. */
  SKETCHLINE_IO = 10,
  SKETCHLINE_INTERNAL = 11 /* A fault of the library, or an exception from a callback. */
} sketchline_status;

typedef struct sketchline_error {
  sketchline_status status;
  char message[508];
} sketchline_error;

const char* sketchline_version(void);
/* The name of each kind, from 0 on; NULL after the last. */
const char* sketchline_kind_name(size_t index);

/* ---- Making and freeing ---- */

typedef struct sketchline_sketch sketchline_sketch;

/* `allocate` returns NULL when it has no memory. Alignments are powers of two up to 64. */
typedef struct sketchline_allocator {
  void* (*allocate)(void* context, size_t size, size_t alignment);
  void (*deallocate)(void* context, void* data, size_t size, size_t alignment);
  void* context;
} sketchline_allocator;

/* All zeros, or a NULL pointer, gives the defaults. */
typedef struct sketchline_options {
  uint64_t seed;                  /* For a new sketch. */
  sketchline_allocator allocator; /* For the handle and its state. */
  const char* backend;
  int skip_checksum; /* For a view. Damage may then give wrong answers, but no bad access. */
} sketchline_options;

/* A field of the C++ `Options`: {"capacity", 1e6}, {"wide", 1} or {"update", 0, "plain"}. */
typedef struct sketchline_parameter {
  const char* name;
  double number;
  const char* word;
} sketchline_parameter;

/* Each sets `*sketch`, to NULL if it fails. */
sketchline_status sketchline_create(const char* kind, const sketchline_parameter* parameters,
                                    size_t parameter_count, const sketchline_options* options,
                                    sketchline_sketch** sketch, sketchline_error* error);
sketchline_status sketchline_from_bytes(const void* bytes, size_t size,
                                        const sketchline_options* options,
                                        sketchline_sketch** sketch, sketchline_error* error);
sketchline_status sketchline_load(const char* path, const sketchline_options* options,
                                  sketchline_sketch** sketch, sketchline_error* error);
sketchline_status sketchline_copy(const sketchline_sketch* source,
                                  const sketchline_options* options, sketchline_sketch** sketch,
                                  sketchline_error* error);

/* A saved Bloom filter, Count-Min or HyperLogLog, with no copy of its state. The bytes may lie at
 * any address. They must outlive the handle, and not change. */
sketchline_status sketchline_view(const void* bytes, size_t size, const sketchline_options* options,
                                  const sketchline_sketch** sketch, sketchline_error* error);
sketchline_status sketchline_map(const char* path, const sketchline_options* options,
                                 const sketchline_sketch** sketch, sketchline_error* error);

/* Another system's sketch. Unless it is a "redis-hll", it takes keys only if `value_type` is given.
 * A "postgres-hll" then needs `seed` too. Both may be NULL. */
sketchline_status sketchline_import(const char* format, const void* bytes, size_t size,
                                    const char* value_type, const uint64_t* seed,
                                    const sketchline_options* options, sketchline_sketch** sketch,
                                    sketchline_error* error);

/* Takes NULL too. */
void sketchline_free(const sketchline_sketch* sketch);

/* Sets `*size` to the size of the sketch's file, and writes that if `capacity` is enough. With a
 * NULL `bytes` it only sets the size. */
sketchline_status sketchline_to_bytes(const sketchline_sketch* sketch, void* bytes, size_t capacity,
                                      size_t* size, sketchline_error* error);
/* The same for the bytes that another system reads. The sketch must be of that format. */
sketchline_status sketchline_export(const char* format, const sketchline_sketch* sketch,
                                    void* bytes, size_t capacity, size_t* size,
                                    sketchline_error* error);
/* Replaces the file atomically, unless it is write-protected or holds anything but a sketch. */
sketchline_status sketchline_save(const sketchline_sketch* sketch, const char* path,
                                  sketchline_error* error);

sketchline_status sketchline_merge(sketchline_sketch* sketch, const sketchline_sketch* other,
                                   sketchline_error* error);
/* Gives what that merge would, unless it would run out of room. It reads no state. */
sketchline_status sketchline_check_merge(const sketchline_sketch* sketch,
                                         const sketchline_sketch* other, sketchline_error* error);
/* For "bloom". The first keeps the keys that both hold. The second shrinks the filter as far as the
 * rate `fpr` allows, or with 0 the rate that it was sized for. */
sketchline_status sketchline_intersect(sketchline_sketch* sketch, const sketchline_sketch* other,
                                       sketchline_error* error);
sketchline_status sketchline_fold(sketchline_sketch* sketch, double fpr, sketchline_error* error);
sketchline_status sketchline_clear(sketchline_sketch* sketch, sketchline_error* error);

/* ---- One key ---- */

/* Numbers compare by value, whatever their type. A kind without weights needs a `weight` of 1. */
sketchline_status sketchline_add_u64(sketchline_sketch* sketch, uint64_t key, uint64_t weight,
                                     sketchline_error* error);
sketchline_status sketchline_add_i64(sketchline_sketch* sketch, int64_t key, uint64_t weight,
                                     sketchline_error* error);
sketchline_status sketchline_add_f64(sketchline_sketch* sketch, double key, uint64_t weight,
                                     sketchline_error* error);
sketchline_status sketchline_add_bytes(sketchline_sketch* sketch, const void* key, size_t size,
                                       uint64_t weight, sketchline_error* error);

/* The answer is 1 or 0 from a filter, and a count that is never too low from a counter. A sketch
 * that has held only numbers refuses bytes, and the other way round. */
sketchline_status sketchline_query_u64(const sketchline_sketch* sketch, uint64_t key,
                                       uint64_t* answer, sketchline_error* error);
sketchline_status sketchline_query_i64(const sketchline_sketch* sketch, int64_t key,
                                       uint64_t* answer, sketchline_error* error);
sketchline_status sketchline_query_f64(const sketchline_sketch* sketch, double key,
                                       uint64_t* answer, sketchline_error* error);
sketchline_status sketchline_query_bytes(const sketchline_sketch* sketch, const void* key,
                                         size_t size, uint64_t* answer, sketchline_error* error);

/* ---- Batches ---- */

typedef struct sketchline_bytes {
  const void* data;
  size_t size;
} sketchline_bytes;

/* What `data` points at. */
typedef enum sketchline_layout {
  SKETCHLINE_I8 = 1,
  SKETCHLINE_I16,
  SKETCHLINE_I32,
  SKETCHLINE_I64,
  SKETCHLINE_U8,
  SKETCHLINE_U16,
  SKETCHLINE_U32,
  SKETCHLINE_U64,
  SKETCHLINE_F32,
  SKETCHLINE_F64,
  SKETCHLINE_BYTES,         /* An array of sketchline_bytes. */
  SKETCHLINE_FIXED_WIDTH,   /* Keys of `width` bytes, back to back. */
  SKETCHLINE_OFFSETS,       /* Bytes, cut by `count` + 1 `offsets` of `width` 4 or 8. */
  SKETCHLINE_CALLER_HASHES, /* uint64_t from another hash function, which are mixed again. */
  SKETCHLINE_ARROW /* A struct ArrowArray of type `schema`. It has its own count and nulls. */
} sketchline_layout;

/* A view of keys. Leave at zero what its layout does not use. Null rows are not added, and get the
 * answer 0. */
typedef struct sketchline_keys {
  sketchline_layout layout;
  const void* data;
  size_t count;
  size_t width;
  const void* offsets;
  const struct ArrowSchema* schema;
  /* Row i is null where bit `validity_offset` + i is 0, counting from the lowest of each byte. */
  const uint8_t* validity;
  size_t validity_offset;
  /* Set by sketchline_hash. */
  const uint64_t* hashes;
  uint64_t hash_seed;
} sketchline_keys;

/* One key, or a property. `type` is SKETCHLINE_U64, SKETCHLINE_I64, SKETCHLINE_F64 or
 * SKETCHLINE_BYTES. */
typedef struct sketchline_value {
  sketchline_layout type;
  union {
    uint64_t u64;
    int64_t i64;
    double f64;
    sketchline_bytes bytes;
  } as;
} sketchline_value;

typedef struct sketchline_count_bounds {
  uint64_t estimate;
  uint64_t lower;
  uint64_t upper;
} sketchline_count_bounds;

/* `weights` and every output have one element for each row. `weights` may be NULL. */
sketchline_status sketchline_add(sketchline_sketch* sketch, const sketchline_keys* keys,
                                 const uint64_t* weights, sketchline_error* error);
sketchline_status sketchline_query(const sketchline_sketch* sketch, const sketchline_keys* keys,
                                   uint64_t* answers, sketchline_error* error);

/* A sketch of these keys. Where a capacity is needed, the default is their number. */
sketchline_status sketchline_build(const char* kind, const sketchline_keys* keys,
                                   const sketchline_parameter* parameters, size_t parameter_count,
                                   const sketchline_options* options, sketchline_sketch** sketch,
                                   sketchline_error* error);

/* The count of one key, with a lower bound of that confidence. */
sketchline_status sketchline_query_bounds(const sketchline_sketch* sketch,
                                          const sketchline_value* key, double confidence,
                                          sketchline_count_bounds* count, sketchline_error* error);

/* For "bloom" and "scalable-bloom": adds in order, and writes 1 for each key that certainly is new.
 */
sketchline_status sketchline_add_if_new(sketchline_sketch* sketch, const sketchline_keys* keys,
                                        uint8_t* is_new, sketchline_error* error);
/* For "cuckoo": the same with 1 for each key that had room; and the copies that it holds of one. */
sketchline_status sketchline_try_add(sketchline_sketch* sketch, const sketchline_keys* keys,
                                     uint8_t* added, sketchline_error* error);
sketchline_status sketchline_copies(const sketchline_sketch* sketch, const sketchline_value* key,
                                    uint64_t* copies, sketchline_error* error);

/* For filters: a byte for each row, a bit for each row, or the rows that may be present. */
sketchline_status sketchline_contains(const sketchline_sketch* sketch, const sketchline_keys* keys,
                                      uint8_t* found, sketchline_error* error);
sketchline_status sketchline_contains_bitmap(const sketchline_sketch* sketch,
                                             const sketchline_keys* keys, uint8_t* bitmap,
                                             sketchline_error* error);
sketchline_status sketchline_select(const sketchline_sketch* sketch, const sketchline_keys* keys,
                                    uint32_t* rows, size_t* row_count, sketchline_error* error);

/* For packet loops. The first writes the keys' hashes and attaches them to `keys`, so that no
 * sketch with this seed hashes them again: call it anew whenever the keys change. The second starts
 * loading the memory that they will touch. */
sketchline_status sketchline_hash(const sketchline_sketch* sketch, sketchline_keys* keys,
                                  uint64_t* hashes, sketchline_error* error);
sketchline_status sketchline_prefetch(const sketchline_sketch* sketch, const sketchline_keys* keys,
                                      sketchline_error* error);

/* For "cuckoo" and "counting-bloom". Remove only keys that were added. */
sketchline_status sketchline_remove(sketchline_sketch* sketch, const sketchline_keys* keys,
                                    uint8_t* removed, sketchline_error* error);
/* For "window" and "rate-limiter": keys that are added arrive at the clock. */
sketchline_status sketchline_advance_to(sketchline_sketch* sketch, uint64_t time,
                                        sketchline_error* error);
/* The same, even back. Every key that it holds counts as arriving at that time. */
sketchline_status sketchline_reset_clock(sketchline_sketch* sketch, uint64_t time,
                                         sketchline_error* error);
/* For "window": each key at the time in its row. */
sketchline_status sketchline_add_at(sketchline_sketch* sketch, const uint64_t* times,
                                    const sketchline_keys* keys, sketchline_error* error);
/* For "rate-limiter". `costs` may be NULL. */
sketchline_status sketchline_allow(sketchline_sketch* sketch, uint64_t time,
                                   const sketchline_keys* keys, const uint64_t* costs,
                                   uint8_t* admitted, sketchline_error* error);
sketchline_status sketchline_remaining(const sketchline_sketch* sketch, const sketchline_value* key,
                                       uint64_t* remaining, sketchline_error* error);
/* For "grouped". */
sketchline_status sketchline_add_grouped(sketchline_sketch* sketch, const sketchline_keys* groups,
                                         const sketchline_keys* keys, const uint64_t* weights,
                                         sketchline_error* error);
/* A copy of one group's sketch. `*part` is NULL if there is no such group. */
sketchline_status sketchline_group(const sketchline_sketch* sketch, const sketchline_value* group,
                                   const sketchline_options* options, sketchline_sketch** part,
                                   sketchline_error* error);
/* Says that the groups are those of other columns, so that they merge with those. */
sketchline_status sketchline_set_by(sketchline_sketch* sketch, const char* columns,
                                    sketchline_error* error);

/* ---- Answers ---- */

typedef struct sketchline_bounds {
  double estimate;
  double lower;
  double upper;
  double confidence;
} sketchline_bounds;

sketchline_status sketchline_distinct(const sketchline_sketch* sketch, double confidence,
                                      sketchline_bounds* count, sketchline_error* error);
/* For "hll" and "exaloglog": the number of keys in both. */
sketchline_status sketchline_estimate_intersection(const sketchline_sketch* sketch,
                                                   const sketchline_sketch* other,
                                                   double confidence, sketchline_bounds* count,
                                                   sketchline_error* error);
sketchline_status sketchline_quantile(const sketchline_sketch* sketch, double q,
                                      sketchline_bounds* value, sketchline_error* error);
/* The share of the values that are at most `value`. */
sketchline_status sketchline_rank(const sketchline_sketch* sketch, double value,
                                  sketchline_bounds* share, sketchline_error* error);
/* The sum of the weights, for a kind that takes them. */
sketchline_status sketchline_total(const sketchline_sketch* sketch, uint64_t* total,
                                   sketchline_error* error);

/* As the C++ `Health`, with NaN or 0 for what means nothing for the sketch. */
typedef struct sketchline_health {
  double fill;
  double keys;
  double fpr;
  double current_fpr;
  double error_bound;
  int over_capacity;
} sketchline_health;

sketchline_status sketchline_get_health(const sketchline_sketch* sketch, sketchline_health* health,
                                        sketchline_error* error);

typedef struct sketchline_traits {
  int is_filter;
  int has_quantiles;
  /* The kinds of key that it has held. */
  int holds_numbers;
  int holds_bytes;
} sketchline_traits;

/* Each with the calls that need it. */
typedef enum sketchline_ability {
  SKETCHLINE_ADDING = 1,    /* add */
  SKETCHLINE_DEDUPLICATING, /* add_if_new */
  SKETCHLINE_MULTISET,      /* try_add, copies */
  SKETCHLINE_WEIGHTED,      /* weights, total */
  SKETCHLINE_REMOVING,      /* remove */
  SKETCHLINE_FOLDING,       /* fold */
  SKETCHLINE_MERGING,       /* merge */
  SKETCHLINE_INTERSECTING,  /* intersect */
  SKETCHLINE_MEMBERSHIP,    /* contains, query */
  SKETCHLINE_FREQUENCY,     /* query, query_bounds */
  SKETCHLINE_CARDINALITY,   /* distinct */
  SKETCHLINE_OVERLAP,       /* estimate_intersection */
  SKETCHLINE_HEAVY_HITTERS, /* top, above */
  SKETCHLINE_QUANTILES,     /* quantile, rank */
  SKETCHLINE_SAMPLING,      /* sample */
  SKETCHLINE_WINDOWED,      /* add_at, advance_to */
  SKETCHLINE_LIMITING,      /* allow, remaining, advance_to */
  SKETCHLINE_GROUPING,      /* add_grouped, group, groups */
  SKETCHLINE_FOREIGN,       /* export */
} sketchline_ability;

/* These four need a handle that is not NULL. */
int sketchline_has(const sketchline_sketch* sketch, sketchline_ability ability);
sketchline_traits sketchline_get_traits(const sketchline_sketch* sketch);
const char* sketchline_kind(const sketchline_sketch* sketch);
size_t sketchline_size_bytes(const sketchline_sketch* sketch);

/* Each calls `visit` for every item of a list, in order. What it is given is valid until it
 * returns. It must return, not jump out, and must not change the sketch. Unless it is NULL,
 * `others_upper` gets the most that a key outside the list can have. */
sketchline_status sketchline_top(const sketchline_sketch* sketch, size_t count,
                                 void (*visit)(void* context, const sketchline_value* key,
                                               const sketchline_count_bounds* count),
                                 void* context, uint64_t* others_upper, sketchline_error* error);
/* The keys that may have more than `share` of the weight or, with `only_certain`, those that do. */
sketchline_status sketchline_above(const sketchline_sketch* sketch, double share, int only_certain,
                                   void (*visit)(void* context, const sketchline_value* key,
                                                 const sketchline_count_bounds* count),
                                   void* context, uint64_t* others_upper, sketchline_error* error);
sketchline_status sketchline_sample(const sketchline_sketch* sketch,
                                    void (*visit)(void* context, const sketchline_value* key),
                                    void* context, sketchline_error* error);
sketchline_status sketchline_properties(const sketchline_sketch* sketch,
                                        void (*visit)(void* context, const char* name,
                                                      const sketchline_value* value),
                                        void* context, sketchline_error* error);
sketchline_status sketchline_groups(const sketchline_sketch* sketch,
                                    void (*visit)(void* context, const sketchline_value* group,
                                                  const sketchline_sketch* part),
                                    void* context, sketchline_error* error);

/* ---- Sketches that threads share ---- */

/* Any calls but `free` may run at once, without locks. A read sees every add that happens before
 * it. */
typedef struct sketchline_concurrent sketchline_concurrent;

/* Starts as a copy of a "bloom", an "hll", or a "count-min" without top. */
sketchline_status sketchline_concurrent_create(const sketchline_sketch* source,
                                               const sketchline_options* options,
                                               sketchline_concurrent** shared,
                                               sketchline_error* error);
void sketchline_concurrent_free(sketchline_concurrent* shared);

/* As the calls of a plain handle that have these names. */
sketchline_status sketchline_concurrent_add(sketchline_concurrent* shared,
                                            const sketchline_keys* keys, const uint64_t* weights,
                                            sketchline_error* error);
sketchline_status sketchline_concurrent_query(const sketchline_concurrent* shared,
                                              const sketchline_keys* keys, uint64_t* answers,
                                              sketchline_error* error);
sketchline_status sketchline_concurrent_distinct(const sketchline_concurrent* shared,
                                                 double confidence, sketchline_bounds* count,
                                                 sketchline_error* error);

/* A plain copy, for every other call. */
sketchline_status sketchline_concurrent_snapshot(const sketchline_concurrent* shared,
                                                 const sketchline_options* options,
                                                 sketchline_sketch** sketch,
                                                 sketchline_error* error);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*,readability-identifier-naming)
