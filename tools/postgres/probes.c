/* Asking a sketch about the key of each row. A call site keeps the sketches that it has loaded. */
#include "keys.h"

#include <access/detoast.h>
#include <common/hashfn.h>
#include <utils/hsearch.h>
#include <utils/memutils.h>

/* An entry and its handle take about this much beside the state. */
enum { MOST_BYTES = 256 << 20, ENTRY_BYTES = 64, HANDLE_BYTES = 1024 };

/* Tells values apart without reading them. An address would not do, since memory is reused. */
typedef struct Identity {
  uint64 form;
  uint64 size;
  uint64 mark;
} Identity;

typedef struct Entry {
  Identity identity;
  /* NULL while the value has been met only once. */
  const Handle* handle;
} Entry;

typedef struct Cache {
  Oid key_type;
  MemoryContext kept;
  HTAB* entries;
  size_t kept_bytes;
  /* Of the sketches that found no room. */
  size_t missed_bytes;
  /* Holds the last sketch, unless that is kept. */
  MemoryContext passing;
  Entry last;
  bool last_is_filter;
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
  cache->entries = NULL;
  cache->kept_bytes = cache->missed_bytes = 0;
  MemoryContextReset(cache->kept);
  const HASHCTL table = {
      .keysize = sizeof(Identity), .entrysize = sizeof(Entry), .hcxt = cache->kept};
  cache->entries =
      hash_create("sketchline probes", 16, &table, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
}

static Cache* cache_of(FunctionCallInfo fcinfo) {
  FmgrInfo* const site = fcinfo->flinfo;
  if (likely(site->fn_extra != NULL)) return site->fn_extra;
  Cache* const cache = MemoryContextAllocZero(site->fn_mcxt, sizeof(Cache));
  cache->key_type = key_type(fcinfo, 1);
  cache->kept = AllocSetContextCreate(site->fn_mcxt, "sketchline probes", ALLOCSET_DEFAULT_SIZES);
  cache->passing = AllocSetContextCreate(site->fn_mcxt, "sketchline probe", ALLOCSET_DEFAULT_SIZES);
  site->fn_extra = cache;
  return cache;
}

/* A sketch is kept from the second time that it comes, so a scan that meets each once holds few. A
 * full cache stays as it is, since a loop over slightly too many would otherwise miss every time.
 * It starts again only once the misses have cost far more than that will. */
static const Handle* find_or_load(Cache* cache, Identity identity, Datum value) {
  if (cache->entries == NULL || cache->missed_bytes > (size_t)16 * MOST_BYTES) empty(cache);
  const bool has_room = cache->kept_bytes < MOST_BYTES;
  bool is_known = false;
  Entry* const entry =
      hash_search(cache->entries, &identity, has_room ? HASH_ENTER : HASH_FIND, &is_known);
  if (has_room && !is_known) {
    entry->handle = NULL;
    cache->kept_bytes += ENTRY_BYTES;
  }
  if (is_known && entry->handle != NULL) return entry->handle;

  const bool keeps = has_room && is_known;
  MemoryContextReset(cache->passing);
  const Handle* const handle = handle_load(keeps ? cache->kept : cache->passing, value);
  const size_t bytes = sketchline_size_bytes(handle->sketch) + HANDLE_BYTES;
  if (keeps) {
    entry->handle = handle;
    cache->kept_bytes += bytes;
  }
  if (!has_room) cache->missed_bytes += bytes;
  return handle;
}

static uint64 probe(FunctionCallInfo fcinfo) {
  Cache* const cache = cache_of(fcinfo);
  const Identity identity = identity_of((struct varlena*)PG_GETARG_POINTER(0));
  if (unlikely(memcmp(&identity, &cache->last.identity, sizeof identity) != 0)) {
    /* Loading may fail, after the last sketch has been freed. */
    cache->last = (Entry){0};
    cache->last = (Entry){identity, find_or_load(cache, identity, PG_GETARG_DATUM(0))};
    cache->last_is_filter = sketchline_get_traits(cache->last.handle->sketch).is_filter;
  }
  return query_key(cache->last.handle, cache->key_type, PG_GETARG_DATUM(1));
}

PG_FUNCTION_INFO_V1(sketch_contains);
Datum sketch_contains(PG_FUNCTION_ARGS) {
  const uint64 answer = probe(fcinfo);
  if (unlikely(!cache_of(fcinfo)->last_is_filter)) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED), errmsg("this sketch is not a filter"),
            errhint("Use sketch_estimate."));
  }
  PG_RETURN_BOOL(answer != 0);
}

PG_FUNCTION_INFO_V1(sketch_estimate_key);
Datum sketch_estimate_key(PG_FUNCTION_ARGS) {
  const uint64 count = probe(fcinfo);
  if (cache_of(fcinfo)->last_is_filter) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED), errmsg("a filter keeps no counts"),
            errhint("Use sketch_contains."));
  }
  return count_datum(count);
}
