#include "keys.h"

#include <catalog/pg_type.h>
#include <common/shortest_dec.h>
#include <float.h>
#include <mb/pg_wchar.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/uuid.h>

#include "literals.h"

static void require_bytewise_collation(Oid collation) {
  if (!OidIsValid(collation) || get_collation_isdeterministic(collation)) return;
  ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
          errmsg("text with a nondeterministic collation cannot be a key"),
          errhint("Give equal values one spelling, as with lower(), and add COLLATE \"C\"."));
}

Oid key_type(FunctionCallInfo fcinfo, int argument) {
  const Oid given = get_fn_expr_argtype(fcinfo->flinfo, argument);
  const Oid type = OidIsValid(given) ? getBaseType(given) : InvalidOid;
  switch (type) {
    case TEXTOID:
    case VARCHAROID:
    case BPCHAROID:
      require_bytewise_collation(PG_GET_COLLATION());
      return type;
    case INT2OID:
    case INT4OID:
    case INT8OID:
    case FLOAT4OID:
    case FLOAT8OID:
    case NUMERICOID:
    case BYTEAOID:
    case UUIDOID:
    case INETOID:
    case CIDROID:
      return type;
    default:
      if (OidIsValid(type) && is_literal_type(type)) return UNKNOWNOID;
      ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
              errmsg("a value of type %s cannot be a key",
                     format_type_extended(type, -1, FORMAT_TYPE_ALLOW_INVALID)),
              errhint("Convert it so that equal values give the same number, text, bytea, uuid or "
                      "inet. For a time, use extract(epoch FROM ...), since its text depends on "
                      "the session."));
  }
}

static sketchline_value bytes_key(const void* data, size_t size) {
  return (sketchline_value){SKETCHLINE_BYTES, {.bytes = {data, size}}};
}

/* The same text is the same key in every encoding. As in SQL, the padding of char(n) is ignored. */
static sketchline_value text_key(Oid type, Datum datum) {
  const text* const value = DatumGetTextPP(datum);
  char* const bytes = VARDATA_ANY(value);
  int size = (int)VARSIZE_ANY_EXHDR(value);
  if (type == BPCHAROID) size = bpchartruelen(bytes, size);
  if (type == BYTEAOID || GetDatabaseEncoding() == PG_UTF8 || GetDatabaseEncoding() == PG_SQL_ASCII)
    return bytes_key(bytes, (size_t)size);
  const char* const utf8 = pg_server_to_any(bytes, size, PG_UTF8);
  return bytes_key(utf8, utf8 != bytes ? strlen(utf8) : (size_t)size);
}

/* As its text, which is how files, Spark and string literals have it. */
static sketchline_value uuid_key(Datum datum, char* text_form) {
  const pg_uuid_t* const uuid = DatumGetUUIDP(datum);
  char* out = text_form;
  for (int i = 0; i < UUID_LEN; ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) *out++ = '-';
    *out++ = "0123456789abcdef"[uuid->data[i] / 16];
    *out++ = "0123456789abcdef"[uuid->data[i] % 16];
  }
  return bytes_key(text_form, UUID_TEXT_SIZE);
}

/* As a log has it, with no mask unless it is a network. */
static sketchline_value inet_key(Datum datum) {
  const char* const address = DatumGetCString(DirectFunctionCall1(inet_out, datum));
  return bytes_key(address, strlen(address));
}

/* Whether the number is what printing the double gives, so that no other is taken for it. */
static bool keeps_digits(Datum number, double nearest) {
  const Datum printed =
      DirectFunctionCall3(numeric_in, CStringGetDatum(double_to_shortest_decimal(nearest)),
                          ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
  return DatumGetBool(DirectFunctionCall2(numeric_eq, number, printed));
}

/* A whole number is exact, and any other is the nearest double. Quantiles only measure it. */
static sketchline_value numeric_key(const Handle* handle, Datum datum) {
  const char* const digits = DatumGetCString(DirectFunctionCall1(numeric_out, datum));
  const char* const point = digits + strspn(digits, "-0123456789");
  const sketchline_value nearest = {SKETCHLINE_F64, {.f64 = strtod(digits, NULL)}};
  if (point[strspn(point, ".0")] == '\0') {
    errno = 0;
    const sketchline_value whole =
        digits[0] == '-' ? (sketchline_value){SKETCHLINE_I64, {.i64 = strtoi64(digits, NULL, 10)}}
                         : (sketchline_value){SKETCHLINE_U64, {.u64 = strtou64(digits, NULL, 10)}};
    if (errno == 0) return whole;
  } else if (strlen(digits) <= DBL_DIG || keeps_digits(datum, nearest.as.f64)) {
    return nearest;
  }
  if (sketchline_get_traits(handle->sketch).has_quantiles) return nearest;
  ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
          errmsg("a number with digits beyond 64 bits cannot be a key"),
          errhint("Use trim_scale(...)::text to keep them all, or float8 to round it."));
}

static pg_attribute_always_inline sketchline_value key_of(const Handle* handle, Oid type,
                                                          Datum datum, char* scratch) {
  switch (type) {
    case INT2OID:
      return (sketchline_value){SKETCHLINE_I64, {.i64 = DatumGetInt16(datum)}};
    case INT4OID:
      return (sketchline_value){SKETCHLINE_I64, {.i64 = DatumGetInt32(datum)}};
    case INT8OID:
      return (sketchline_value){SKETCHLINE_I64, {.i64 = DatumGetInt64(datum)}};
    case FLOAT4OID:
      return (sketchline_value){SKETCHLINE_F64, {.f64 = DatumGetFloat4(datum)}};
    case FLOAT8OID:
      return (sketchline_value){SKETCHLINE_F64, {.f64 = DatumGetFloat8(datum)}};
    case NUMERICOID:
      return numeric_key(handle, datum);
    case UUIDOID:
      return uuid_key(datum, scratch);
    case INETOID:
    case CIDROID:
      return inet_key(datum);
    default:
      return text_key(type, datum);
  }
}

void add_key(const Handle* handle, Oid type, Datum key, uint64 weight) {
  char scratch[UUID_TEXT_SIZE];
  const sketchline_value value = key_of(handle, type, key, scratch);
  sketchline_sketch* const sketch = handle->sketch;
  switch (value.type) {
    case SKETCHLINE_I64:
      check(sketchline_add_i64(sketch, value.as.i64, weight, &failure));
      break;
    case SKETCHLINE_U64:
      check(sketchline_add_u64(sketch, value.as.u64, weight, &failure));
      break;
    case SKETCHLINE_F64:
      check(sketchline_add_f64(sketch, value.as.f64, weight, &failure));
      break;
    default:
      check(
          sketchline_add_bytes(sketch, value.as.bytes.data, value.as.bytes.size, weight, &failure));
  }
}

uint64 query_key(const Handle* handle, Oid type, Datum key) {
  char scratch[UUID_TEXT_SIZE];
  const sketchline_value value = key_of(handle, type, key, scratch);
  const sketchline_sketch* const sketch = handle->sketch;
  uint64_t answer = 0;
  switch (value.type) {
    case SKETCHLINE_I64:
      check(sketchline_query_i64(sketch, value.as.i64, &answer, &failure));
      break;
    case SKETCHLINE_U64:
      check(sketchline_query_u64(sketch, value.as.u64, &answer, &failure));
      break;
    case SKETCHLINE_F64:
      check(sketchline_query_f64(sketch, value.as.f64, &answer, &failure));
      break;
    default:
      check(sketchline_query_bytes(sketch, value.as.bytes.data, value.as.bytes.size, &answer,
                                   &failure));
  }
  return answer;
}

sketchline_value key_value(const Handle* handle, Oid type, Datum key) {
  return key_of(handle, type, key, palloc(UUID_TEXT_SIZE));
}

uint64 weight_of(int64 weight) {
  if (weight >= 0) return (uint64)weight;
  ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
          errmsg("a weight must be 0 or more, not %lld", (long long)weight));
}

Datum count_datum(uint64 count) {
  if (count <= PG_INT64_MAX) return Int64GetDatum((int64)count);
  ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
          errmsg("a count is too large for bigint"));
}
