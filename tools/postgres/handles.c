#include "handles.h"

#include <utils/builtins.h>
#include <utils/memutils.h>

PG_MODULE_MAGIC;

enum { MAX_PARAMETERS = 32 };

sketchline_error failure;

static int state_of(sketchline_status status) {
  switch (status) {
    case SKETCHLINE_UNSUPPORTED:
      return ERRCODE_FEATURE_NOT_SUPPORTED;
    case SKETCHLINE_INCOMPATIBLE:
    case SKETCHLINE_SHAPE_MISMATCH:
      return ERRCODE_DATATYPE_MISMATCH;
    case SKETCHLINE_OVERFLOW:
      return ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE;
    case SKETCHLINE_OUT_OF_MEMORY:
      return ERRCODE_OUT_OF_MEMORY;
    case SKETCHLINE_FULL:
      return ERRCODE_PROGRAM_LIMIT_EXCEEDED;
    case SKETCHLINE_DAMAGED:
      return ERRCODE_INVALID_BINARY_REPRESENTATION;
    default:
      return ERRCODE_INVALID_PARAMETER_VALUE;
  }
}

void raise_failure(void) {
  ereport(ERROR, errcode(state_of(failure.status)), errmsg("%s", failure.message));
  pg_unreachable();
}

void* allocate_or_null(MemoryContext context, size_t size) {
  if (size > MaxAllocHugeSize) return NULL;
  return MemoryContextAllocExtended(context, size, MCXT_ALLOC_HUGE | MCXT_ALLOC_NO_OOM);
}

/* A context aligns only to 8 bytes, so the byte before the data says how far it was moved. A value
 * cannot pass 1 GB, so a sketch that is far larger is refused before it is filled. */
static void* allocate(void* owner, size_t size, size_t alignment) {
  Handle* const handle = owner;
  if (size > 2 * MaxAllocSize - handle->allocated_bytes) return NULL;
  unsigned char* const start = allocate_or_null(handle->context, size + alignment);
  if (start == NULL) return NULL;
  handle->allocated_bytes += size;
  const size_t shift = alignment - (uintptr_t)start % alignment;
  start[shift - 1] = (unsigned char)shift;
  return start + shift;
}

static void deallocate(void* owner, void* data, size_t size, size_t alignment) {
  (void)alignment;
  ((Handle*)owner)->allocated_bytes -= size;
  unsigned char* const bytes = data;
  pfree(bytes - bytes[-1]);
}

static void free_sketch(void* handle) { sketchline_free(((Handle*)handle)->sketch); }

static Handle* empty_handle(MemoryContext context, sketchline_options* options) {
  Handle* const handle = MemoryContextAllocZero(context, sizeof(Handle));
  handle->context = context;
  handle->on_reset = (MemoryContextCallback){.func = free_sketch, .arg = handle};
  MemoryContextRegisterResetCallback(context, &handle->on_reset);
  *options = (sketchline_options){.allocator = {allocate, deallocate, handle}};
  return handle;
}

_Noreturn static void refuse_options(const text* options) {
  ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
          errmsg("cannot read the options \"%s\"", text_to_cstring(options)),
          errhint("Write them as in 'capacity=1e6, fpr=0.001, seed=7'."));
  pg_unreachable();
}

static sketchline_parameter parameter_of(const char* name, const char* value) {
  char* end = NULL;
  const double number = strtod(value, &end);
  if (*end == '\0') return (sketchline_parameter){name, number, NULL};
  bool flag = false;
  if (parse_bool(value, &flag)) return (sketchline_parameter){name, flag, NULL};
  return (sketchline_parameter){name, 0, value};
}

Handle* handle_create(MemoryContext context, const text* kind, const text* options) {
  static const char* const between = ", \t\n=";
  sketchline_options runtime;
  Handle* const handle = empty_handle(context, &runtime);
  sketchline_parameter parameters[MAX_PARAMETERS];
  size_t count = 0;
  char* rest = NULL;
  const char* name = options != NULL ? strtok_r(text_to_cstring(options), between, &rest) : NULL;
  for (; name != NULL; name = strtok_r(NULL, between, &rest)) {
    const char* const value = strtok_r(NULL, between, &rest);
    if (value == NULL || count == MAX_PARAMETERS) refuse_options(options);
    if (strcmp(name, "seed") != 0) {
      parameters[count++] = parameter_of(name, value);
      continue;
    }
    errno = 0;
    runtime.seed = strtou64(value, NULL, 10);
    if (errno != 0 || value[strspn(value, "0123456789")] != '\0') refuse_options(options);
  }
  check(sketchline_create(text_to_cstring(kind), parameters, count, &runtime, &handle->sketch,
                          &failure));
  return handle;
}

Handle* handle_try_load(MemoryContext context, Datum value, struct Node* errors) {
  sketchline_options runtime;
  Handle* const handle = empty_handle(context, &runtime);
  bytea* const bytes = DatumGetByteaPP(value);
  const sketchline_status status = sketchline_from_bytes(
      VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes), &runtime, &handle->sketch, &failure);
  if (PointerGetDatum(bytes) != value) pfree(bytes);
  if (status == SKETCHLINE_OK) return handle;
  errsave(errors, errcode(state_of(status)), errmsg("%s", failure.message));
  return NULL;
}

Handle* handle_load(MemoryContext context, Datum value) {
  return handle_try_load(context, value, NULL);
}

Handle* handle_import(MemoryContext context, const text* format, const bytea* bytes,
                      const char* value_type, const uint64_t* seed) {
  sketchline_options runtime;
  Handle* const handle = empty_handle(context, &runtime);
  check(sketchline_import(text_to_cstring(format), VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes),
                          value_type, seed, &runtime, &handle->sketch, &failure));
  return handle;
}

Handle* handle_copy(MemoryContext context, const Handle* source) {
  sketchline_options runtime;
  Handle* const handle = empty_handle(context, &runtime);
  check(sketchline_copy(source->sketch, &runtime, &handle->sketch, &failure));
  return handle;
}

/* The first guess is nearly always enough, which spares a second encoding. */
Datum handle_value(const Handle* handle) {
  size_t size = Min(sketchline_size_bytes(handle->sketch) + 256, MaxAllocSize - VARHDRSZ);
  while (AllocSizeIsValid(VARHDRSZ + size)) {
    const size_t room = size;
    bytea* const bytes = palloc(VARHDRSZ + room);
    const sketchline_status status =
        sketchline_to_bytes(handle->sketch, VARDATA(bytes), room, &size, &failure);
    if (size <= room) {
      check(status);
      SET_VARSIZE(bytes, VARHDRSZ + size);
      return PointerGetDatum(bytes);
    }
    pfree(bytes);
  }
  ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
          errmsg("a sketch of %zu bytes is over the limit of 1 GB for a value", size));
}

Datum handle_result(const Handle* handle) {
  sketchline_health health;
  check(sketchline_get_health(handle->sketch, &health, &failure));
  if (health.over_capacity) {
    ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
            errmsg("the filter got more different keys than its capacity: about %.0f or more",
                   health.keys),
            errhint("Build it, and any that it is merged with, with a higher capacity."));
  }
  return handle_value(handle);
}
