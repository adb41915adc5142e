// Trying other sizes of a sketch.
#pragma once

#include <functional>

#include "sketchline/audit.h"

namespace sketchline::audit {

/// Fills in the audit's `sizes` and `recommended`. `try_plan` audits one size, and `stream` says
/// what the plans are for.
void sweep(Audit& audit, const PlanOptions& stream,
           const std::function<Audit::Size(const Plan&)>& try_plan);

}  // namespace sketchline::audit
