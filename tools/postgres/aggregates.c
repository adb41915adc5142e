/* The steps of the aggregates. */
#include "keys.h"

enum { KIND = 1, KEY, OPTIONS, WEIGHT };

typedef struct Building {
  Handle* handle;
  /* The rest is only for a state that takes keys. */
  Oid key_type;
  const text* kind;
  const text* options;
} Building;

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

static Building* start(FunctionCallInfo fcinfo) {
  if (PG_ARGISNULL(KIND))
    ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("the kind of sketch is null"));
  const MemoryContext context = aggregate_context(fcinfo);
  const MemoryContext outer = MemoryContextSwitchTo(context);
  const text* const kind = PG_GETARG_TEXT_P_COPY(KIND);
  const text* const options = is_given(fcinfo, OPTIONS) ? PG_GETARG_TEXT_P_COPY(OPTIONS) : NULL;
  MemoryContextSwitchTo(outer);

  Building* const state = new_state(handle_create(context, kind, options));
  *state = (Building){state->handle, key_type(fcinfo, KEY), kind, options};
  /* A kind that cannot merge would otherwise fail only in parallel plans. */
  if (fcinfo->flinfo->fn_extra == NULL)
    check(sketchline_merge(state->handle->sketch, state->handle->sketch, &failure));
  fcinfo->flinfo->fn_extra = fcinfo->flinfo;
  return state;
}

static bool is_unchanged(FunctionCallInfo fcinfo, int argument, const text* first) {
  if (!is_given(fcinfo, argument) || first == NULL)
    return !is_given(fcinfo, argument) && first == NULL;
  const text* now = (const text*)PG_GETARG_POINTER(argument);
  if (unlikely(!VARATT_IS_4B_U(now))) now = PG_GETARG_TEXT_PP(argument);
  const size_t size = VARSIZE_ANY_EXHDR(now);
  return size == VARSIZE(first) - VARHDRSZ && memcmp(VARDATA_ANY(now), VARDATA(first), size) == 0;
}

PG_FUNCTION_INFO_V1(sketch_add_step);
Datum sketch_add_step(PG_FUNCTION_ARGS) {
  Building* state = state_of(fcinfo, 0);
  if (unlikely(state == NULL)) state = start(fcinfo);
  if (unlikely(!is_unchanged(fcinfo, KIND, state->kind) ||
               !is_unchanged(fcinfo, OPTIONS, state->options))) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("the kind and the options must be the same in every row of a group"));
  }
  const bool has_weights = PG_NARGS() > WEIGHT;
  if (!PG_ARGISNULL(KEY) && !(has_weights && PG_ARGISNULL(WEIGHT))) {
    add_key(state->handle, state->key_type, PG_GETARG_DATUM(KEY),
            has_weights ? weight_of(PG_GETARG_INT64(WEIGHT)) : 1);
  }
  PG_RETURN_POINTER(state);
}

PG_FUNCTION_INFO_V1(sketch_merge_step);
Datum sketch_merge_step(PG_FUNCTION_ARGS) {
  const MemoryContext context = aggregate_context(fcinfo);
  Building* const state = state_of(fcinfo, 0);
  if (state == NULL) {
    if (PG_ARGISNULL(1)) PG_RETURN_NULL();
    PG_RETURN_POINTER(new_state(handle_load(context, PG_GETARG_DATUM(1))));
  }
  if (!PG_ARGISNULL(1))
    check(sketchline_merge(state->handle->sketch,
                           handle_load(CurrentMemoryContext, PG_GETARG_DATUM(1))->sketch,
                           &failure));
  PG_RETURN_POINTER(state);
}

PG_FUNCTION_INFO_V1(sketch_combine);
Datum sketch_combine(PG_FUNCTION_ARGS) {
  const MemoryContext context = aggregate_context(fcinfo);
  Building* const state = state_of(fcinfo, 0);
  const Building* const other = state_of(fcinfo, 1);
  if (state == NULL) {
    if (other == NULL) PG_RETURN_NULL();
    PG_RETURN_POINTER(new_state(handle_copy(context, other->handle)));
  }
  if (other != NULL)
    check(sketchline_merge(state->handle->sketch, other->handle->sketch, &failure));
  PG_RETURN_POINTER(state);
}

PG_FUNCTION_INFO_V1(sketch_serialize);
Datum sketch_serialize(PG_FUNCTION_ARGS) { return handle_value(state_of(fcinfo, 0)->handle); }

PG_FUNCTION_INFO_V1(sketch_deserialize);
Datum sketch_deserialize(PG_FUNCTION_ARGS) {
  PG_RETURN_POINTER(new_state(handle_load(CurrentMemoryContext, PG_GETARG_DATUM(0))));
}

PG_FUNCTION_INFO_V1(sketch_final);
Datum sketch_final(PG_FUNCTION_ARGS) { return handle_result(state_of(fcinfo, 0)->handle); }
