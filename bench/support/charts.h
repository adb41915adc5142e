// SVG charts for the docs. They carry their own background, so they read on light and dark pages.
#pragma once

#include <string>
#include <vector>

#include "audit/svg.h"

namespace sketchline::bench {

struct Bar {
  std::string label;
  double ratio;
  std::string note;
};

/// Horizontal bars, with a rule at a ratio of 1.
std::string ratio_chart(const std::string& title, const std::vector<Bar>& bars);

using svg::Axis;
using svg::Series;

std::string line_chart(const std::string& title, const Axis& x, const Axis& y,
                       const std::vector<Series>& series);

}  // namespace sketchline::bench
