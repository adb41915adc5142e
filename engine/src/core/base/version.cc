#include "sketchline/version.h"

namespace sketchline {

std::string_view version() noexcept { return SKETCHLINE_VERSION; }

}  // namespace sketchline
