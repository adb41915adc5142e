/* The values of SQL as keys. */
#pragma once

#include "handles.h"

enum { UUID_TEXT_SIZE = 36 };

/* The type of an argument, without any domain. A literal or a parameter that has none is
 * UNKNOWNOID. Raises an error if it cannot be a key. */
Oid key_type(FunctionCallInfo fcinfo, int argument);

void add_key(const Handle* handle, Oid type, Datum key, uint64 weight);
uint64 query_key(const Handle* handle, Oid type, Datum key);
/* For calls that are not made for every row of a scan. Text is in the current memory context. */
sketchline_value key_value(const Handle* handle, Oid type, Datum key);

/* A weight that SQL gave. */
uint64 weight_of(int64 weight);
/* A count for SQL. */
Datum count_datum(uint64 count);
