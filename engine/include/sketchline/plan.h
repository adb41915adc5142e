// The size and the guarantee of a sketch, before it is made.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sketchline/guarantee.h"

namespace sketchline {

/// The guarantee in plain sentences, with what it means for that many answers at once.
std::string to_string(const Guarantee& guarantee, std::uint64_t queries = 1);

/// For the kind with this name. Allocates no table. Throws if the arguments conflict, or if no
/// sketch meets them.
Plan plan(std::string_view name, const Arguments& arguments, const PlanOptions& options = {});

/// Such as "--capacity 1000 --fpr 0.01".
std::string to_command_line(const Arguments& arguments);

}  // namespace sketchline
