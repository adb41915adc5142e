#pragma once

#include "settings.h"

namespace sketchline::cli {

/// Fails if the output could not be saved: before the work, rather than after a pipe is used up.
void check_output(const Settings& settings);

}  // namespace sketchline::cli
