/* Asking a sketch about the key of each row. A call site keeps the sketches that it has loaded. */
#include "keys.h"

#include <access/detoast.h>
#include <catalog/pg_type.h>
#include <common/hashfn.h>
#include <utils/builtins.h>
#include <utils/formatting.h>
#include <utils/hsearch.h>
#include <utils/memutils.h>

enum { MOST_SKETCHES = 4096, MOST_BYTES = 256 << 20 };

/* Tells values apart without reading them. An address would not do, since memory is reused. */
typedef struct Identity {
  uint64 form;
  uint64 size;
  uint64 mark;
} Identity;

typedef struct Entry {
  Identity identity;
  const Handle* handle;
  bool is_filter;
} Entry;

typedef struct Cache {
  Oid key_type;
  bool key_is_literal;
  MemoryContext context;
  HTAB* entries;
  size_t bytes;
  Entry last;
} Cache;

static Identity identity_of(struct varlena* value) {
  if (VARATT_IS_EXTERNAL_ONDISK(value)) {
    struct varatt_external stored;
    VARATT_EXTERNAL_GET_POINTER(stored, value);
    return (Identity){1, (uint64)stored.va_rawsize,
                      (uint64)stored.va_toastrelid << 32 | stored.va_valueid};
  }
  if (VARATT_IS_COMPRESSED(value)) {
    return (Identity){2, VARSIZE(value),
                      hash_bytes_extended((const unsigned char*)value, (int)VARSIZE(value), 0)};
  }
  /* A file ends in the checksum of all its bytes. */
  value = pg_detoast_datum_packed(value);
  Identity identity = {3, VARSIZE_ANY_EXHDR(value), 0};
  if (identity.size >= sizeof identity.mark) {
    memcpy(&identity.mark, VARDATA_ANY(value) + identity.size - sizeof identity.mark,
           sizeof identity.mark);
  }
  return identity;
}

static void empty(Cache* cache) {
  cache->last = (Entry){0};
  cache->entries = NULL;
  cache->bytes = 0;
  MemoryContextReset(cache->context);
  const HASHCTL table = {
      .keysize = sizeof(Identity), .entrysize = sizeof(Entry), .hcxt = cache->context};
  cache->entries =
      hash_create("sketchline probes", 16, &table, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
}

static Cache* cache_of(FunctionCallInfo fcinfo) {
  FmgrInfo* const site = fcinfo->flinfo;
  if (likely(site->fn_extra != NULL)) return site->fn_extra;
  Cache* const cache = MemoryContextAllocZero(site->fn_mcxt, sizeof(Cache));
  cache->key_type = key_type(fcinfo, 1);
  cache->key_is_literal = cache->key_type == TEXTOID && get_fn_expr_arg_stable(site, 1);
  cache->context =
      AllocSetContextCreate(site->fn_mcxt, "sketchline probes", ALLOCSET_DEFAULT_SIZES);
  site->fn_extra = cache;
  return cache;
}

static const Handle* loaded(Cache* cache, Datum value) {
  const Identity identity = identity_of((struct varlena*)DatumGetPointer(value));
  if (likely(memcmp(&identity, &cache->last.identity, sizeof identity) == 0))
    return cache->last.handle;
  Entry* entry =
      cache->entries != NULL ? hash_search(cache->entries, &identity, HASH_FIND, NULL) : NULL;
  if (entry == NULL) {
    if (cache->entries == NULL || cache->bytes > MOST_BYTES ||
        hash_get_num_entries(cache->entries) == MOST_SKETCHES)
      empty(cache);
    const Handle* const handle = handle_load(cache->context, value);
    cache->bytes += sketchline_size_bytes(handle->sketch);
    entry = hash_search(cache->entries, &identity, HASH_ENTER, NULL);
    entry->handle = handle;
    entry->is_filter =
        sketchline_contains(handle->sketch, &(sketchline_keys){.layout = SKETCHLINE_I64}, NULL,
                            NULL) == SKETCHLINE_OK;
  }
  cache->last = *entry;
  return entry->handle;
}

/* A bare literal arrives as text, though it may be meant as bytea or as a uuid in capitals. */
static uint64 probe_other_reading(const Handle* handle, Datum literal) {
  static const char* const digits = "0123456789abcdefABCDEF";
  const char* const words = TextDatumGetCString(literal);
  const size_t size = strlen(words);
  if (strncmp(words, "\\x", 2) == 0 && size % 2 == 0 && strspn(words + 2, digits) == size - 2)
    return query_key(handle, BYTEAOID, DirectFunctionCall1(byteain, CStringGetDatum(words)));
  if (size != UUID_TEXT_SIZE || strspn(words, digits) != 8 || words[8] != '-') return 0;
  return query_key(handle, TEXTOID, CStringGetTextDatum(asc_tolower(words, size)));
}

static uint64 probe(FunctionCallInfo fcinfo) {
  Cache* const cache = cache_of(fcinfo);
  const Handle* const handle = loaded(cache, PG_GETARG_DATUM(0));
  const uint64 answer = query_key(handle, cache->key_type, PG_GETARG_DATUM(1));
  const uint64 other = cache->key_is_literal ? probe_other_reading(handle, PG_GETARG_DATUM(1)) : 0;
  return Max(answer, other);
}

PG_FUNCTION_INFO_V1(sketch_contains);
Datum sketch_contains(PG_FUNCTION_ARGS) {
  const uint64 answer = probe(fcinfo);
  if (unlikely(!cache_of(fcinfo)->last.is_filter)) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED), errmsg("this sketch is not a filter"),
            errhint("Use sketch_estimate."));
  }
  PG_RETURN_BOOL(answer != 0);
}

PG_FUNCTION_INFO_V1(sketch_estimate_key);
Datum sketch_estimate_key(PG_FUNCTION_ARGS) {
  const uint64 count = probe(fcinfo);
  if (cache_of(fcinfo)->last.is_filter) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED), errmsg("a filter keeps no counts"),
            errhint("Use sketch_contains."));
  }
  return count_datum(count);
}
