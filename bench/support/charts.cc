#include "support/charts.h"

#include <fmt/format.h>

#include <algorithm>

namespace sketchline::bench {
namespace {

constexpr double width = 860;
using svg::colours;
using svg::rule;
using svg::text;

std::string page(const std::string& title, double height, const std::string& body) {
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' font-size='13' fill='#222' color='#222'>\n"
      "<rect width='100%' height='100%' fill='white'/>\n{2}{3}</svg>\n",
      width, height, text(16, 26, title, "font-size='16' font-weight='bold'"), body);
}

}  // namespace

std::string ratio_chart(const std::string& title, const std::vector<Bar>& bars) {
  constexpr double left = 220;
  constexpr double top = 46;
  constexpr double pitch = 25;
  double greatest = 1;
  for (const Bar& bar : bars) greatest = std::max(greatest, bar.ratio);
  const double unit = (width - left - 230) / greatest;
  std::string body;
  double y = top;
  for (const Bar& bar : bars) {
    body += text(left - 8, y + 14, bar.label, "text-anchor='end'");
    body += fmt::format("<rect x='{}' y='{}' width='{:.1f}' height='18' fill='{}'/>\n", left, y,
                        bar.ratio * unit, colours[bar.ratio < 1 ? 1 : 0]);
    const double end = left + std::max(bar.ratio, 1.0) * unit;
    body += text(end + 6, y + 14, fmt::format("{:.1f}x", bar.ratio), "font-weight='bold'");
    body += text(end + 48, y + 14, bar.note, "fill='#666'");
    y += pitch;
  }
  body += rule(left + unit, top - 4, left + unit, y, 1) +
          text(left + unit, y + 14, "the peer", "text-anchor='middle'");
  return page(title, y + 28, body);
}

std::string line_chart(const std::string& title, const Axis& x_axis, const Axis& y_axis,
                       const std::vector<Series>& series) {
  const svg::Drawing drawing = svg::lines({36, width, 300}, x_axis, y_axis, series);
  return page(title, drawing.bottom, drawing.elements);
}

}  // namespace sketchline::bench
