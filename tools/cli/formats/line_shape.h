// What the first lines say about an input whose format nobody named.
#pragma once

#include "input/feed.h"
#include "input/reading.h"

namespace sketchline::cli {

bool starts_as_log(Feed& feed, const Reading& reading);

/// Whether the first line has words between tabs, which may be the columns of a table.
bool starts_with_tabs(Feed& feed, const Reading& reading);

/// Fails, naming the option to use, if the fields of the lines would not be what their words are.
void refuse_other_shapes(Feed& feed, const Reading& reading);

}  // namespace sketchline::cli
