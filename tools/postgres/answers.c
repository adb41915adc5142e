/* What a sketch says about its whole stream. */
#include "keys.h"

#include <common/shortest_dec.h>
#include <funcapi.h>
#include <mb/pg_wchar.h>
#include <utils/builtins.h>
#include <utils/memutils.h>

static const sketchline_sketch* first_argument(FunctionCallInfo fcinfo) {
  return handle_load(CurrentMemoryContext, PG_GETARG_DATUM(0))->sketch;
}

static Datum three_columns(FunctionCallInfo fcinfo, Datum estimate, Datum lower, Datum upper) {
  TupleDesc columns = NULL;
  get_call_result_type(fcinfo, NULL, &columns);
  Datum values[] = {estimate, lower, upper};
  bool nulls[lengthof(values)] = {0};
  return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values, nulls));
}

static Datum bounds_record(FunctionCallInfo fcinfo, sketchline_bounds bounds) {
  return three_columns(fcinfo, Float8GetDatum(bounds.estimate), Float8GetDatum(bounds.lower),
                       Float8GetDatum(bounds.upper));
}

PG_FUNCTION_INFO_V1(sketch_count_bounds);
Datum sketch_count_bounds(PG_FUNCTION_ARGS) {
  const Handle* const handle = handle_load(CurrentMemoryContext, PG_GETARG_DATUM(0));
  const sketchline_value key = key_value(handle, key_type(fcinfo, 1), PG_GETARG_DATUM(1));
  sketchline_count_bounds count;
  check(sketchline_query_bounds(handle->sketch, &key, PG_GETARG_FLOAT8(2), &count, &failure));
  return three_columns(fcinfo, count_datum(count.estimate), count_datum(count.lower),
                       count_datum(count.upper));
}

PG_FUNCTION_INFO_V1(sketch_estimate);
Datum sketch_estimate(PG_FUNCTION_ARGS) {
  sketchline_bounds count;
  check(sketchline_distinct(first_argument(fcinfo), 0.99, &count, &failure));
  return DirectFunctionCall1(dtoi8, Float8GetDatum(count.estimate));
}

PG_FUNCTION_INFO_V1(sketch_bounds);
Datum sketch_bounds(PG_FUNCTION_ARGS) {
  sketchline_bounds count;
  check(sketchline_distinct(first_argument(fcinfo), PG_GETARG_FLOAT8(1), &count, &failure));
  return bounds_record(fcinfo, count);
}

PG_FUNCTION_INFO_V1(sketch_estimate_intersection);
Datum sketch_estimate_intersection(PG_FUNCTION_ARGS) {
  sketchline_bounds count;
  check(sketchline_estimate_intersection(
      first_argument(fcinfo), handle_load(CurrentMemoryContext, PG_GETARG_DATUM(1))->sketch,
      PG_GETARG_FLOAT8(2), &count, &failure));
  return bounds_record(fcinfo, count);
}

typedef sketchline_status (*AskValues)(const sketchline_sketch*, double, sketchline_bounds*,
                                       sketchline_error*);

/* The estimate, or a record with its bounds. Null if there are no values, as in a group of nulls.
 */
static Datum ask_values(FunctionCallInfo fcinfo, AskValues ask, bool with_bounds) {
  const sketchline_sketch* const sketch = first_argument(fcinfo);
  uint64_t total = 1;
  if (sketchline_has(sketch, SKETCHLINE_QUANTILES))
    check(sketchline_total(sketch, &total, &failure));
  if (total == 0) PG_RETURN_NULL();
  sketchline_bounds answer;
  check(ask(sketch, PG_GETARG_FLOAT8(1), &answer, &failure));
  return with_bounds ? bounds_record(fcinfo, answer) : Float8GetDatum(answer.estimate);
}

PG_FUNCTION_INFO_V1(sketch_quantile);
Datum sketch_quantile(PG_FUNCTION_ARGS) { return ask_values(fcinfo, sketchline_quantile, false); }

PG_FUNCTION_INFO_V1(sketch_quantile_bounds);
Datum sketch_quantile_bounds(PG_FUNCTION_ARGS) {
  return ask_values(fcinfo, sketchline_quantile, true);
}

PG_FUNCTION_INFO_V1(sketch_rank);
Datum sketch_rank(PG_FUNCTION_ARGS) { return ask_values(fcinfo, sketchline_rank, false); }

PG_FUNCTION_INFO_V1(sketch_rank_bounds);
Datum sketch_rank_bounds(PG_FUNCTION_ARGS) { return ask_values(fcinfo, sketchline_rank, true); }

/* The library calls back with each item, and the server's functions might jump out of that call. So
 * the items are only copied then, and become rows afterwards. */
typedef struct Row {
  struct Row* next;
  char name[NAMEDATALEN];
  sketchline_value value;
  sketchline_count_bounds count;
  bytea* part;
  char text[];
} Row;

typedef struct Rows {
  Row* first;
  Row* last;
  bool incomplete;
} Rows;

static Row* keep(Rows* rows, const sketchline_value* value) {
  const size_t size = value->type == SKETCHLINE_BYTES ? value->as.bytes.size : 0;
  Row* const row = allocate_or_null(CurrentMemoryContext, sizeof(Row) + size + 1);
  if (row == NULL) {
    rows->incomplete = true;
    return NULL;
  }
  *row = (Row){.value = *value};
  if (size != 0) memcpy(row->text, value->as.bytes.data, size);
  row->text[size] = '\0';
  *(rows->last != NULL ? &rows->last->next : &rows->first) = row;
  rows->last = row;
  return row;
}

static void keep_key(void* rows, const sketchline_value* key) { keep(rows, key); }

static void keep_counted(void* rows, const sketchline_value* key,
                         const sketchline_count_bounds* count) {
  Row* const row = keep(rows, key);
  if (row != NULL) row->count = *count;
}

static void keep_named(void* rows, const char* name, const sketchline_value* value) {
  Row* const row = keep(rows, value);
  if (row != NULL) strlcpy(row->name, name, sizeof row->name);
}

static void keep_group(void* context, const sketchline_value* name, const sketchline_sketch* part) {
  Rows* const rows = context;
  Row* const row = keep(rows, name);
  size_t size = 0;
  if (row != NULL && sketchline_to_bytes(part, NULL, 0, &size, NULL) == SKETCHLINE_OK &&
      AllocSizeIsValid(VARHDRSZ + size))
    row->part = allocate_or_null(CurrentMemoryContext, VARHDRSZ + size);
  if (row != NULL && row->part != NULL &&
      sketchline_to_bytes(part, VARDATA(row->part), size, &size, NULL) == SKETCHLINE_OK) {
    SET_VARSIZE(row->part, VARHDRSZ + size);
  } else {
    rows->incomplete = true;
  }
}

/* Bytes that are not text are shown as bytea is. */
static Datum text_of(const Row* row) {
  const sketchline_value* const value = &row->value;
  if (value->type == SKETCHLINE_U64)
    return CStringGetTextDatum(psprintf(UINT64_FORMAT, value->as.u64));
  if (value->type == SKETCHLINE_I64)
    return CStringGetTextDatum(psprintf(INT64_FORMAT, value->as.i64));
  if (value->type == SKETCHLINE_F64)
    return CStringGetTextDatum(double_to_shortest_decimal(value->as.f64));
  const int size = (int)value->as.bytes.size;
  if (pg_verify_mbstr(PG_UTF8, row->text, size, true))
    return CStringGetTextDatum(pg_any_to_server(row->text, size, PG_UTF8));
  const Datum bytes = PointerGetDatum(cstring_to_text_with_len(row->text, size));
  return CStringGetTextDatum(DatumGetCString(DirectFunctionCall1(byteaout, bytes)));
}

static Datum put_rows(FunctionCallInfo fcinfo, const Rows* rows) {
  if (rows->incomplete) ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
  InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
  const ReturnSetInfo* const result = (ReturnSetInfo*)fcinfo->resultinfo;
  for (const Row* row = rows->first; row != NULL; row = row->next) {
    /* The function's own columns take as many of these as it has. */
    Datum counted[] = {text_of(row), count_datum(row->count.estimate),
                       count_datum(row->count.lower), count_datum(row->count.upper)};
    if (row->part != NULL) counted[1] = PointerGetDatum(row->part);
    Datum named[] = {CStringGetTextDatum(row->name), counted[0]};
    bool nulls[lengthof(counted)] = {0};
    tuplestore_putvalues(result->setResult, result->setDesc, row->name[0] != '\0' ? named : counted,
                         nulls);
  }
  return (Datum)0;
}

PG_FUNCTION_INFO_V1(sketch_top);
Datum sketch_top(PG_FUNCTION_ARGS) {
  if (PG_GETARG_INT32(1) < 0)
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("the count must be 0 or more"));
  Rows rows = {0};
  check(sketchline_top(first_argument(fcinfo), (size_t)PG_GETARG_INT32(1), keep_counted, &rows,
                       NULL, &failure));
  return put_rows(fcinfo, &rows);
}

PG_FUNCTION_INFO_V1(sketch_above);
Datum sketch_above(PG_FUNCTION_ARGS) {
  Rows rows = {0};
  check(sketchline_above(first_argument(fcinfo), PG_GETARG_FLOAT8(1), PG_GETARG_BOOL(2),
                         keep_counted, &rows, NULL, &failure));
  return put_rows(fcinfo, &rows);
}

PG_FUNCTION_INFO_V1(sketch_groups);
Datum sketch_groups(PG_FUNCTION_ARGS) {
  Rows rows = {0};
  check(sketchline_groups(first_argument(fcinfo), keep_group, &rows, &failure));
  return put_rows(fcinfo, &rows);
}

PG_FUNCTION_INFO_V1(sketch_sample);
Datum sketch_sample(PG_FUNCTION_ARGS) {
  Rows rows = {0};
  check(sketchline_sample(first_argument(fcinfo), keep_key, &rows, &failure));
  return put_rows(fcinfo, &rows);
}

PG_FUNCTION_INFO_V1(sketch_info);
Datum sketch_info(PG_FUNCTION_ARGS) {
  const sketchline_sketch* const sketch = first_argument(fcinfo);
  const char* const kind = sketchline_kind(sketch);
  Rows rows = {0};
  keep_named(&rows, "kind", &(sketchline_value){SKETCHLINE_BYTES, {.bytes = {kind, strlen(kind)}}});
  check(sketchline_properties(sketch, keep_named, &rows, &failure));
  return put_rows(fcinfo, &rows);
}
