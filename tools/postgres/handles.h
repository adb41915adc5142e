/* Sketches that live in a memory context, and the library's errors as the server's. */
#pragma once

/* clang-format off */
#include <postgres.h>
#include <fmgr.h>
/* clang-format on */
#include <sketchline/sketchline_c.h>

/* From version 16 on, an input function may be asked to report bad input without jumping out. */
#if PG_VERSION_NUM >= 160000
#include <nodes/miscnodes.h>
#include <varatt.h>
#else
#define errsave(context, ...)    \
  do {                           \
    (void)(context);             \
    ereport(ERROR, __VA_ARGS__); \
  } while (0)
#define SOFT_ERROR_OCCURRED(context) false
#endif

/* Its state comes from the context, and it is freed when the context is reset. */
typedef struct Handle {
  sketchline_sketch* sketch;
  MemoryContext context;
  MemoryContextCallback on_reset;
  size_t allocated_bytes;
} Handle;

/* `options` is a list such as "capacity=1e6, fpr=0.001". */
Handle* handle_create(MemoryContext context, const text* kind, const text* options);
Handle* handle_load(MemoryContext context, Datum value);
/* Reports damage to the context of an input function, and then gives NULL. */
Handle* handle_try_load(MemoryContext context, Datum value, struct Node* errors);
/* `value_type` and `seed` may be NULL. */
Handle* handle_import(MemoryContext context, const text* format, const bytea* bytes,
                      const char* value_type, const uint64_t* seed);
Handle* handle_copy(MemoryContext context, const Handle* source);
Datum handle_value(const Handle* handle);
/* The same, but an error for a filter whose rate no longer holds. */
Datum handle_result(const Handle* handle);

/* Every call of the library describes its failure here. */
extern sketchline_error failure;

_Noreturn void raise_failure(void);

static inline void check(sketchline_status status) {
  if (unlikely(status != SKETCHLINE_OK)) raise_failure();
}

/* Gives NULL, and never jumps, if there is no memory. So the library may call it. */
void* allocate_or_null(MemoryContext context, size_t size);
