/* The steps of the aggregates. */
#include "keys.h"

#include <catalog/pg_type.h>

enum { KIND = 1, KEY, OPTIONS, WEIGHT };
enum { MOST_WAITING = 32 };

typedef struct Building {
  Handle* handle;
  /* The rest is only for a state that takes keys. */
  Oid key_type;
  const text* kind;
  const text* options;
  /* Integers go in a few at a time, so that among many groups their cache misses overlap. */
  uint32 waiting_count;
  int64 waiting[MOST_WAITING];
} Building;

static Handle* up_to_date(Building* state) {
  const sketchline_keys keys = {
      .layout = SKETCHLINE_I64, .data = state->waiting, .count = state->waiting_count};
  state->waiting_count = 0;
  if (keys.count != 0) check(sketchline_add(state->handle->sketch, &keys, NULL, &failure));
  return state->handle;
}

static MemoryContext aggregate_context(FunctionCallInfo fcinfo) {
  MemoryContext context = NULL;
  if (!AggCheckCallContext(fcinfo, &context)) elog(ERROR, "this is a step of an aggregate");
  return context;
}

static Building* state_of(FunctionCallInfo fcinfo, int argument) {
  return PG_ARGISNULL(argument) ? NULL : (Building*)PG_GETARG_POINTER(argument);
}

static Building* new_state(Handle* handle) {
  Building* const state = MemoryContextAllocZero(handle->context, sizeof(Building));
  state->handle = handle;
  return state;
}

static bool is_given(FunctionCallInfo fcinfo, int argument) {
  return argument < PG_NARGS() && !PG_ARGISNULL(argument);
}

static bool is_unchanged(FunctionCallInfo fcinfo, int argument, const text* first) {
  if (!is_given(fcinfo, argument) || first == NULL)
    return !is_given(fcinfo, argument) && first == NULL;
  const text* now = (const text*)PG_GETARG_POINTER(argument);
  if (unlikely(!VARATT_IS_4B_U(now))) now = PG_GETARG_TEXT_PP(argument);
  const size_t size = VARSIZE_ANY_EXHDR(now);
  return size == VARSIZE(first) - VARHDRSZ && memcmp(VARDATA_ANY(now), VARDATA(first), size) == 0;
}

static bool has_same_options(FunctionCallInfo fcinfo, const Building* state) {
  return is_unchanged(fcinfo, KIND, state->kind) && is_unchanged(fcinfo, OPTIONS, state->options);
}

static Building* start(FunctionCallInfo fcinfo) {
  if (PG_ARGISNULL(KIND))
    ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("the kind of sketch is null"));
  MemoryContext context = aggregate_context(fcinfo);
  /* Groups share one copy of these, which then stays in the cache. */
  Building* site = fcinfo->flinfo->fn_extra;
  const bool is_new = site == NULL || !has_same_options(fcinfo, site);
  if (is_new) {
    MemoryContext outer = MemoryContextSwitchTo(site == NULL ? fcinfo->flinfo->fn_mcxt : context);
    site = palloc(sizeof(Building));
    *site =
        (Building){.key_type = key_type(fcinfo, KEY),
                   .kind = PG_GETARG_TEXT_P_COPY(KIND),
                   .options = is_given(fcinfo, OPTIONS) ? PG_GETARG_TEXT_P_COPY(OPTIONS) : NULL};
    MemoryContextSwitchTo(outer);
  }
  if (fcinfo->flinfo->fn_extra == NULL) fcinfo->flinfo->fn_extra = site;

  Building* const state = new_state(handle_create(context, site->kind, site->options));
  *state = (Building){.handle = state->handle,
                      .key_type = site->key_type,
                      .kind = site->kind,
                      .options = site->options};
  /* A kind that cannot merge would otherwise fail only in parallel plans. */
  if (is_new) check(sketchline_merge(state->handle->sketch, state->handle->sketch, &failure));
  return state;
}

PG_FUNCTION_INFO_V1(sketch_add_step);
Datum sketch_add_step(PG_FUNCTION_ARGS) {
  Building* state = state_of(fcinfo, 0);
  if (unlikely(state == NULL)) state = start(fcinfo);
  if (unlikely(!has_same_options(fcinfo, state))) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("the kind and the options must be the same in every row of a group"));
  }
  const bool has_weights = PG_NARGS() > WEIGHT;
  if (PG_ARGISNULL(KEY) || (has_weights && PG_ARGISNULL(WEIGHT))) PG_RETURN_POINTER(state);
  const Datum key = PG_GETARG_DATUM(KEY);
  if (has_weights || (state->key_type != INT4OID && state->key_type != INT8OID)) {
    add_key(state->handle, state->key_type, key,
            has_weights ? weight_of(PG_GETARG_INT64(WEIGHT)) : 1);
  } else {
    state->waiting[state->waiting_count++] =
        state->key_type == INT4OID ? DatumGetInt32(key) : DatumGetInt64(key);
    if (state->waiting_count == MOST_WAITING) up_to_date(state);
  }
  PG_RETURN_POINTER(state);
}

PG_FUNCTION_INFO_V1(sketch_merge_step);
Datum sketch_merge_step(PG_FUNCTION_ARGS) {
  MemoryContext context = aggregate_context(fcinfo);
  Building* const state = state_of(fcinfo, 0);
  if (state == NULL) {
    if (PG_ARGISNULL(1)) PG_RETURN_NULL();
    PG_RETURN_POINTER(new_state(handle_load(context, PG_GETARG_DATUM(1))));
  }
  if (!PG_ARGISNULL(1)) {
    check(sketchline_merge(state->handle->sketch,
                           handle_load(CurrentMemoryContext, PG_GETARG_DATUM(1))->sketch,
                           &failure));
  }
  PG_RETURN_POINTER(state);
}

PG_FUNCTION_INFO_V1(sketch_combine);
Datum sketch_combine(PG_FUNCTION_ARGS) {
  MemoryContext context = aggregate_context(fcinfo);
  Building* const state = state_of(fcinfo, 0);
  Building* const other = state_of(fcinfo, 1);
  if (state == NULL) {
    if (other == NULL) PG_RETURN_NULL();
    PG_RETURN_POINTER(new_state(handle_copy(context, up_to_date(other))));
  }
  if (other != NULL)
    check(sketchline_merge(state->handle->sketch, up_to_date(other)->sketch, &failure));
  PG_RETURN_POINTER(state);
}

PG_FUNCTION_INFO_V1(sketch_serialize);
Datum sketch_serialize(PG_FUNCTION_ARGS) { return handle_value(up_to_date(state_of(fcinfo, 0))); }

PG_FUNCTION_INFO_V1(sketch_deserialize);
Datum sketch_deserialize(PG_FUNCTION_ARGS) {
  PG_RETURN_POINTER(new_state(handle_load(CurrentMemoryContext, PG_GETARG_DATUM(0))));
}

PG_FUNCTION_INFO_V1(sketch_final);
Datum sketch_final(PG_FUNCTION_ARGS) { return handle_result(up_to_date(state_of(fcinfo, 0))); }
