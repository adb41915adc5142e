/* The type `sketch`, and the functions that give one. It is written as bytea is. */
#include "keys.h"

#include <catalog/pg_type.h>
#include <utils/builtins.h>

static const Handle* argument(FunctionCallInfo fcinfo, int index) {
  return handle_load(CurrentMemoryContext, PG_GETARG_DATUM(index));
}

/* No damaged value gets into a table. */
static Datum checked(Datum bytes) {
  handle_load(CurrentMemoryContext, bytes);
  return bytes;
}

PG_FUNCTION_INFO_V1(sketch_in);
Datum sketch_in(PG_FUNCTION_ARGS) {
  const Datum bytes = byteain(fcinfo);
  if (!SOFT_ERROR_OCCURRED(fcinfo->context))
    handle_try_load(CurrentMemoryContext, bytes, fcinfo->context);
  return bytes;
}

PG_FUNCTION_INFO_V1(sketch_receive);
Datum sketch_receive(PG_FUNCTION_ARGS) { return checked(bytearecv(fcinfo)); }

PG_FUNCTION_INFO_V1(sketch_from_bytes);
Datum sketch_from_bytes(PG_FUNCTION_ARGS) { return checked(PointerGetDatum(PG_GETARG_BYTEA_P(0))); }

PG_FUNCTION_INFO_V1(sketch_new);
Datum sketch_new(PG_FUNCTION_ARGS) {
  return handle_value(
      handle_create(CurrentMemoryContext, PG_GETARG_TEXT_PP(0), PG_GETARG_TEXT_PP(1)));
}

/* As with arrays, a null side leaves the other, so that an UPDATE cannot lose a stored sketch. */
PG_FUNCTION_INFO_V1(sketch_merge);
Datum sketch_merge(PG_FUNCTION_ARGS) {
  if (PG_ARGISNULL(0) && PG_ARGISNULL(1)) PG_RETURN_NULL();
  if (PG_ARGISNULL(0) || PG_ARGISNULL(1)) return PG_GETARG_DATUM(PG_ARGISNULL(0) ? 1 : 0);
  const Handle* const both = argument(fcinfo, 0);
  check(sketchline_merge(both->sketch, argument(fcinfo, 1)->sketch, &failure));
  return handle_result(both);
}

PG_FUNCTION_INFO_V1(sketch_add);
Datum sketch_add(PG_FUNCTION_ARGS) {
  if (PG_ARGISNULL(0)) {
    ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
            errmsg("a null sketch cannot take a key"), errhint("Start with sketch_new."));
  }
  if (PG_ARGISNULL(1) || PG_ARGISNULL(2)) return PG_GETARG_DATUM(0);
  const Handle* const handle = argument(fcinfo, 0);
  const Oid type = key_type(fcinfo, 1);
  const sketchline_traits traits = sketchline_get_traits(handle->sketch);
  if (type == UNKNOWNOID && traits.holds_numbers && !traits.holds_bytes) {
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("the sketch holds only numbers, and this key has no type"),
            errhint("Cast it to a number, or to text."));
  }
  add_key(handle, type, PG_GETARG_DATUM(1), weight_of(PG_GETARG_INT64(2)));
  return handle_result(handle);
}

PG_FUNCTION_INFO_V1(sketch_remove);
Datum sketch_remove(PG_FUNCTION_ARGS) {
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  if (PG_ARGISNULL(1)) return PG_GETARG_DATUM(0);
  const Handle* const handle = argument(fcinfo, 0);
  const sketchline_value key = key_value(handle, key_type(fcinfo, 1), PG_GETARG_DATUM(1));
  const sketchline_keys keys = {.layout = key.type, .data = &key.as, .count = 1};
  uint8_t removed = 0;
  check(sketchline_remove(handle->sketch, &keys, &removed, &failure));
  return handle_value(handle);
}

PG_FUNCTION_INFO_V1(sketch_can_merge);
Datum sketch_can_merge(PG_FUNCTION_ARGS) {
  PG_RETURN_BOOL(sketchline_check_merge(argument(fcinfo, 0)->sketch, argument(fcinfo, 1)->sketch,
                                        NULL) == SKETCHLINE_OK);
}

PG_FUNCTION_INFO_V1(sketch_intersect);
Datum sketch_intersect(PG_FUNCTION_ARGS) {
  const Handle* const both = argument(fcinfo, 0);
  check(sketchline_intersect(both->sketch, argument(fcinfo, 1)->sketch, &failure));
  return handle_value(both);
}

PG_FUNCTION_INFO_V1(sketch_fold);
Datum sketch_fold(PG_FUNCTION_ARGS) {
  const Handle* const filter = argument(fcinfo, 0);
  /* To the library, 0 means the filter's own rate. */
  if (PG_NARGS() == 2 && PG_GETARG_FLOAT8(1) == 0)
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("fpr must be above 0"));
  check(sketchline_fold(filter->sketch, PG_NARGS() == 2 ? PG_GETARG_FLOAT8(1) : 0, &failure));
  return handle_value(filter);
}

PG_FUNCTION_INFO_V1(sketch_advance_to);
Datum sketch_advance_to(PG_FUNCTION_ARGS) {
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  if (PG_ARGISNULL(1) || PG_GETARG_INT64(1) < 0)
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("a time must be 0 or more"));
  const Handle* const window = argument(fcinfo, 0);
  check(sketchline_advance_to(window->sketch, (uint64_t)PG_GETARG_INT64(1), &failure));
  return handle_value(window);
}

PG_FUNCTION_INFO_V1(sketch_import);
Datum sketch_import(PG_FUNCTION_ARGS) {
  const uint64_t seed = PG_NARGS() > 3 ? (uint64_t)PG_GETARG_INT64(3) : 0;
  return handle_value(handle_import(CurrentMemoryContext, PG_GETARG_TEXT_PP(0),
                                    PG_GETARG_BYTEA_PP(1),
                                    PG_NARGS() > 2 ? text_to_cstring(PG_GETARG_TEXT_PP(2)) : NULL,
                                    PG_NARGS() > 3 ? &seed : NULL));
}

PG_FUNCTION_INFO_V1(sketch_export);
Datum sketch_export(PG_FUNCTION_ARGS) {
  const char* const format = text_to_cstring(PG_GETARG_TEXT_PP(0));
  const sketchline_sketch* const sketch = argument(fcinfo, 1)->sketch;
  size_t size = 0;
  check(sketchline_export(format, sketch, NULL, 0, &size, &failure));
  bytea* const bytes = palloc(VARHDRSZ + size);
  check(sketchline_export(format, sketch, VARDATA(bytes), size, &size, &failure));
  SET_VARSIZE(bytes, VARHDRSZ + size);
  PG_RETURN_BYTEA_P(bytes);
}
