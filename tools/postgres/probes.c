/* Asking a sketch about the key of each row. A call site keeps the sketches that it has loaded. */
#include "keys.h"

#include <access/detoast.h>
#include <common/hashfn.h>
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
} Entry;

typedef struct Cache {
  Oid key_type;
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
  }
  cache->last = *entry;
  return entry->handle;
}

static uint64 probe(FunctionCallInfo fcinfo) {
  Cache* const cache = cache_of(fcinfo);
  return query_key(loaded(cache, PG_GETARG_DATUM(0)), cache->key_type, PG_GETARG_DATUM(1));
}

PG_FUNCTION_INFO_V1(sketch_contains);
Datum sketch_contains(PG_FUNCTION_ARGS) { PG_RETURN_BOOL(probe(fcinfo) != 0); }

PG_FUNCTION_INFO_V1(sketch_estimate_key);
Datum sketch_estimate_key(PG_FUNCTION_ARGS) { return count_datum(probe(fcinfo)); }
