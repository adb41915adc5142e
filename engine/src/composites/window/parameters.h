// The options of every kind that has a window.
#pragma once

#include "core/sketch/factory.h"

namespace sketchline::window {

template <class Options>
constexpr Parameter length_option =
    detail::option<&Options::length>("length", "the length of the window, in any unit");
template <class Options>
constexpr Parameter panes_option =
    detail::option<&Options::panes>("panes", "the steps in which the window moves");
template <class Options>
constexpr Parameter max_jump_option = detail::option<&Options::max_jump>(
    "max_jump", "if given, the furthest that one time may be ahead");
template <class Options>
constexpr Parameter start_option =
    detail::option<&Options::start>("start", "the clock; without it, the first time is trusted");

}  // namespace sketchline::window
