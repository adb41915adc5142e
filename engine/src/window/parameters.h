// The parameters of every kind that has a window.
#pragma once

#include "registry/arguments.h"

namespace sketchline::window {

inline constexpr Parameter length_parameter{"length", Parameter::Type::count,
                                            "the length of the window, in any unit"};
inline constexpr Parameter panes_parameter{"panes", Parameter::Type::count,
                                           "the steps in which the window moves"};
inline constexpr Parameter max_jump_parameter{"max_jump", Parameter::Type::count,
                                              "if given, the furthest that one time may be ahead"};
inline constexpr Parameter start_parameter{"start", Parameter::Type::count,
                                           "the clock; without it, the first time is trusted"};

}  // namespace sketchline::window
