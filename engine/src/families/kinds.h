#pragma once

#include "sketchline/kind.h"

namespace sketchline::detail {

/// The kinds that hold no other sketch, and hash keys in our own way.
Kinds family_kinds() noexcept;

}  // namespace sketchline::detail
