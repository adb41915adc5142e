// The words that an audit's findings and its page share.
#pragma once

#include <optional>
#include <string>

#include "sketchline/audit.h"

namespace sketchline::audit {

/// An error on that scale, as a number or a percentage.
std::string error_text(Audit::Scale scale, double error);

/// What `Errors::judged` is, such as "relative error of 99% of answers".
std::string judged_name(const Audit& audit);

/// The limit that the target puts on `Errors::judged`.
std::optional<double> judged_limit(const Audit& audit);

}  // namespace sketchline::audit
