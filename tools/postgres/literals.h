/* The type `sketch_literal`, which a quoted key or a parameter gets if it has no type of its own.
 */
#pragma once

#include "handles.h"

bool is_literal_type(Oid type);
