/* The type `sketch`, and the functions that give one. It is written as bytea is. */
#include "keys.h"

#include <catalog/pg_type.h>
#include <utils/builtins.h>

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
  const Handle* const both = handle_load(CurrentMemoryContext, PG_GETARG_DATUM(0));
  check(sketchline_merge(both->sketch,
                         handle_load(CurrentMemoryContext, PG_GETARG_DATUM(1))->sketch, &failure));
  return handle_result(both);
}

PG_FUNCTION_INFO_V1(sketch_add);
Datum sketch_add(PG_FUNCTION_ARGS) {
  if (PG_ARGISNULL(0)) {
    ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
            errmsg("a null sketch cannot take a key"), errhint("Start with sketch_new."));
  }
  if (PG_ARGISNULL(1) || PG_ARGISNULL(2)) return PG_GETARG_DATUM(0);
  const Handle* const handle = handle_load(CurrentMemoryContext, PG_GETARG_DATUM(0));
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
