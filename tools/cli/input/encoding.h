// Text that was saved in another form than UTF-8 with line feeds.
#pragma once

#include <memory>

#include "input/feed.h"

namespace sketchline::cli {

// Each gives the feed's text in the usual form, or null if it needs no change.

/// For UTF-16 with a byte-order mark.
std::unique_ptr<Bytes> from_utf16(Feed& feed);
/// For lines that end in a carriage return alone.
std::unique_ptr<Bytes> from_bare_returns(Feed& feed);

}  // namespace sketchline::cli
