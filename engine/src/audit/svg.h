// Line charts as SVG elements. They take the colour of their text, so they suit light and dark
// pages.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sketchline::svg {

/// Okabe and Ito's, which stay apart for colour-blind readers.
inline constexpr std::array colours{"#0072B2", "#D55E00", "#009E73",
                                    "#CC79A7", "#E69F00", "#56B4E9"};

struct Series {
  std::string name;
  /// Series with one colour belong together: a measurement and, dashed, its theory.
  std::size_t colour;
  bool dashed = false;
  std::vector<std::pair<double, double>> points = {};
};

struct Axis {
  std::string name;
  /// The base of a logarithmic axis, or 0.
  double base;
  /// The default is the plain number.
  std::function<std::string(double)> label = {};
};

/// Where a chart goes. Its legend is below the plot.
struct Box {
  double top;
  double width;
  double plot_height;
};

struct Drawing {
  std::string elements;
  double bottom;
};

/// Leaves out the points that an axis cannot show.
Drawing lines(const Box& box, const Axis& x, const Axis& y, std::vector<Series> series);

std::string text(double x, double y, std::string_view words, std::string_view attributes = "");
std::string rule(double x1, double y1, double x2, double y2, double opacity);

/// Any bytes as the text of an element or an attribute, in HTML too. Control characters become
/// `\xNN`.
std::string escaped(std::string_view words);

}  // namespace sketchline::svg
