#pragma once

#include "settings.h"

namespace sketchline::cli {

/// Its findings and tables, or one JSON object.
void print_audit(const Audit& audit, const Settings& settings);

}  // namespace sketchline::cli
